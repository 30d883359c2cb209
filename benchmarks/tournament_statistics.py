"""By simulation: do the 95% intervals cover the true Elo, and does the SPRT keep its error rates?

Made-up games with known odds go through the tournament's own tally and report.

python benchmarks/tournament_statistics.py [TRIALS]
"""

import random
import sys

from mcts.tournament.record import Record
from mcts.tournament.report import make_report
from mcts.tournament.settings import Settings
from mcts.tournament.sprt import NORMALIZED_ELO, Sprt
from mcts.tournament.tally import Tally

rng = random.Random(0)


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def pair_of_scores(elo: float, draws: float, link: str) -> tuple[float, float]:
    """Two games with the mean score that `elo` implies. `link` says how the shared opening ties them."""
    win = expected_score(elo) - draws / 2
    luck = rng.random()
    tied = {"none": rng.random(), "lopsided": 1 - luck, "alike": luck}[link]
    first, second = luck, tied if rng.random() < 0.7 else rng.random()
    return tuple(1.0 if x < win else 0.5 if x < win + draws else 0.0 for x in (first, second))


def simulate(elos: list[float], pairs: int, draws: float, link: str, sprt: Sprt | None = None) -> Tally:
    strength = {f"agent {number}": elo for number, elo in enumerate(elos)}
    unused = dict.fromkeys(("gauntlet", "simulations", "seconds", "clock", "position", "openings"))
    settings = Settings(
        game="made up", players=2, agents={name: name for name in strength}, pairing_size=2, games=2 * pairs,
        textbook=False, random_plies=0, max_plies=1, seed=0, trust_repeats=False, sprt=sprt, **unused,
    )  # fmt: skip
    tally = Tally(settings)
    for pairing in settings.pairings():
        for pair in range(pairs):
            scores = pair_of_scores(strength[pairing[0]] - strength[pairing[1]], draws, link)
            for number, score in enumerate(scores, 2 * pair):
                seats = settings.seats(pairing, number)
                rewards = [score if name == pairing[0] else 1 - score for name in seats]
                usage = [[0, 0]] * 3
                tally.add(
                    Record(pairing, number, seats, None, pair, 0, [], rewards, "rules", None, None, *usage)
                )
            if tally.verdict:
                break
    return tally


def coverage(trials: int) -> None:
    print(f"{'true Elo':<24}{'pairs':>6}{'draws':>7}  {'openings':<10}covered")
    for elos, pairs, draws, link in [
        ([15, -15], 10, 0.3, "none"),
        ([15, -15], 50, 0.3, "none"),
        ([15, -15], 200, 0.3, "lopsided"),
        ([15, -15], 200, 0.3, "alike"),
        ([5, -5], 50, 0.9, "none"),
        ([200, -200], 50, 0.05, "none"),
        ([150, 30, -60, -120], 50, 0.2, "lopsided"),
    ]:
        covered = 0
        for _ in range(trials):
            standings = make_report(simulate(elos, pairs, draws, link), None).standings
            covered += sum(row.elo_low < elos[int(row.name[-1])] < row.elo_high for row in standings)
        print(
            f"{elos!s:<24}{pairs:>6}{draws:>7.0%}  {link:<10}{covered / trials / len(elos):.1%}", flush=True
        )


def normalized(elo: float, draws: float) -> float:
    """The normalized Elo of independent games."""
    score = expected_score(elo)
    return (score - 0.5) / (score * (1 - score) - draws / 4) ** 0.5 * NORMALIZED_ELO


def error_rates(trials: int) -> None:
    print(f"\n{'SPRT at 5% and 5%':<24}{'openings':<10}{'false H1':>9}{'false H0':>9}{'mean games':>12}")
    for test, lead, link in [
        (Sprt(0, 30), 30, "none"),
        (Sprt(0, 30), 30, "lopsided"),
        (Sprt(0, round(normalized(60, 0.3), 1), model="normalized"), 60, "none"),
    ]:
        even = [simulate([0, 0], 10**6, 0.3, link, test) for _ in range(trials)]
        ahead = [simulate([lead, 0], 10**6, 0.3, link, test) for _ in range(trials)]
        false_h1 = sum(tally.verdict == "H1" for tally in even) / trials
        false_h0 = sum(tally.verdict == "H0" for tally in ahead) / trials
        games = sum(tally.stored for tally in even + ahead) / (2 * trials)
        name = f"{test.model} 0,{test.elo1:g}"
        print(f"{name:<24}{link:<10}{false_h1:>9.1%}{false_h0:>9.1%}{games:>12.0f}", flush=True)


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    coverage(count)
    error_rates(count)
