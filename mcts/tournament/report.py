"""What a tournament found, as plain data."""

from __future__ import annotations

import dataclasses
import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcts.tournament.settings import Settings
from mcts.tournament.tally import STALE_GAMES, AgentTotals, Tally


@dataclass(frozen=True)
class Standing:
    """One agent's results. Elo has its mean at 0, and comes with a 95% interval."""

    agent: str  # as typed
    name: str  # the same, numbered where it was typed twice
    wins: int
    draws: int
    losses: int
    elo: float
    elo_low: float
    elo_high: float
    mean_reward: float | None
    simulations_per_move: float | None
    seconds_per_move: float | None
    forfeits: dict[str, int]
    techniques: dict[str, Any]


@dataclass(frozen=True)
class Match:
    """The games between two agents, from the side of the one that was named first."""

    first: str
    second: str
    wins: int
    draws: int
    losses: int
    pentanomial: list[int] | None  # pairs, from two losses up to two wins
    elo: float
    elo_low: float
    elo_high: float
    nelo: float
    nelo_error: float
    los: float  # the likelihood of superiority, from 0 to 1


@dataclass(frozen=True)
class SprtResult:
    """`accepted` is "H0", "H1", or None while the test is open."""

    llr: float
    lower: float
    upper: float
    accepted: str | None


@dataclass(frozen=True)
class Report:
    """`standings` go from the strongest down. A short run without `out` has no `folder`."""

    standings: list[Standing]
    matches: list[Match]
    sprt: SprtResult | None
    model: str
    games: int
    distinct_games: int
    finished: bool
    notes: list[str]
    settings: Settings
    folder: Path | None

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return dataclasses.asdict(self) | {"folder": self.folder and str(self.folder)}


def make_report(tally: Tally, folder: Path | None) -> Report:
    from mcts.tournament import ratings  # here, since workers import this package and need no SciPy

    settings = tally.settings
    names = list(settings.agents)
    index = {name: number for number, name in enumerate(names)}
    rounds: dict[ratings.Round, float] = defaultdict(float)
    games: dict[tuple[int, int], Counter[float]] = defaultdict(Counter)
    pairs: dict[tuple[int, int], Counter[float]] = defaultdict(Counter)
    for pairing, totals in tally.pairings.items():
        sides = list(itertools.combinations([index[name] for name in pairing], 2))
        for scores, count in totals.rounds.items():
            rounds[_in_named_order(sides, scores)] += count * tally.weight(pairing)
        for source, target in ((totals.games, games), (totals.rounds, pairs)):
            for scores, count in source.items():
                for first, second, score in _in_named_order(sides, scores):
                    target[first, second][score] += count
    met = sorted(
        {
            pair
            for pairing in tally.pairings
            for pair in itertools.combinations(sorted(map(index.__getitem__, pairing)), 2)
        }
    )

    results_a_round = 1 if settings.players == 1 else settings.pairing_size
    matches = []
    for (first, second), weighted in ratings.head_to_head(rounds, met).items():
        lead, results = ratings.difference(weighted, results_a_round), games[first, second]
        matches.append(
            Match(
                first=names[first],
                second=names[second],
                wins=results[1],
                draws=results[0.5],
                losses=results[0],
                pentanomial=[pairs[first, second][cell / 4] for cell in range(5)]
                if results_a_round == 2
                else None,
                elo=lead.elo,
                elo_low=lead.elo - lead.elo_error,
                elo_high=lead.elo + lead.elo_error,
                nelo=lead.nelo,
                nelo_error=lead.nelo_error,
                los=lead.los,
            )
        )
    fitted = ratings.bradley_terry(rounds, met, len(names))
    standings = [_standing(settings, name, tally.agents[name], *fitted[index[name]]) for name in names]
    counted = sum(totals.counted for totals in tally.pairings.values())
    distinct = sum(len(totals.fingerprints) for totals in tally.pairings.values())
    finished = tally.verdict is not None or counted == settings.games * len(tally.pairings)
    accepted = tally.verdict if tally.verdict != "stale" else None
    samples = {1: "trinomial", 2: "pentanomial"}.get(results_a_round, f"{results_a_round}-game round")
    return Report(
        standings=sorted(standings, key=lambda standing: -round(standing.elo, 6)),
        matches=matches,
        sprt=SprtResult(tally.llr(), *settings.sprt.bounds, accepted) if settings.sprt else None,
        model=f"Bradley-Terry logistic Elo, {samples} errors",
        games=counted,
        distinct_games=distinct,
        finished=finished,
        notes=_notes(tally, counted, distinct, finished),
        settings=settings,
        folder=folder,
    )


def _in_named_order(
    sides: list[tuple[int, int]], scores: tuple[float, ...]
) -> tuple[tuple[int, int, float], ...]:
    return tuple(
        (a, b, score) if a < b else (b, a, 1 - score) for (a, b), score in zip(sides, scores, strict=True)
    )


def _standing(settings: Settings, name: str, totals: AgentTotals, elo: float, error: float) -> Standing:
    return Standing(
        agent=settings.agents[name],
        name=name,
        wins=totals.results[1],
        draws=totals.results[0.5],
        losses=totals.results[0],
        elo=elo,
        elo_low=elo - error,
        elo_high=elo + error,
        mean_reward=totals.reward / totals.rewarded if totals.rewarded else None,
        simulations_per_move=totals.simulations / totals.searches if totals.searches else None,
        seconds_per_move=totals.seconds / totals.searches if totals.searches else None,
        forfeits=dict(totals.forfeits),
        techniques=settings.techniques.get(name, {}),
    )


def _notes(tally: Tally, counted: int, distinct: int, finished: bool) -> list[str]:
    settings, notes = tally.settings, []
    if not finished:
        notes.append(
            f"Unfinished: {counted:,} of {settings.games * len(tally.pairings):,} games are counted."
        )
    if distinct < counted:
        effect = "all count as evidence" if settings.trust_repeats else "repeats add no certainty"
        advice = " Vary them with --openings or --random-plies." if 2 * distinct <= counted else ""
        notes.append(f"Only {distinct:,} of the {counted:,} games were distinct; {effect}.{advice}")
    if tally.verdict == "stale":
        notes.append(f"The SPRT gave up after {STALE_GAMES:,} repeated games in a row.")
    if finished and not tally.verdict and settings.games % settings.pairing_size:
        notes.append(
            f"Ratings use whole rounds of {settings.pairing_size} games; each pairing's last round is short."
        )
    if tally.cut:
        notes.append(
            f"{tally.cut:,} games were cut at {settings.max_plies:,} plies and drawn; see --max-plies."
        )
    for name, totals in tally.agents.items():
        if totals.forfeits:
            kinds = ", ".join(f"{kind}: {count:,}" for kind, count in totals.forfeits.items())
            notes.append(
                f"{name} forfeited {totals.forfeits.total():,} ({kinds}). The first: {totals.first_reason}"
            )
        played = totals.results.total()
        if played and settings.pairing_size == 2 and played in (totals.results[0], totals.results[1]):
            what = "won" if totals.results[1] else "lost"
            notes.append(f"{name} {what} every game, so the true gap may be far wider than its rating shows.")
    return notes
