import itertools
import json
import math
from collections import Counter

import numpy as np
import pytest

from mcts.tournament import ratings
from mcts.tournament.sprt import Sprt


def cells(counts):
    if "wins" in counts:
        return [counts["losses"], counts["draws"], counts["wins"]]
    return [counts["LL"], counts["LD"], counts["WL"] + counts["DD"], counts["WD"], counts["WW"]]


def by_score(counts):
    return {cell / (len(counts) - 1): count for cell, count in enumerate(counts)}


def test_elo_matches_fastchess(shared):
    cases = json.loads((shared / "stats/reference.json").read_text())["elo"]
    assert len(cases) == 6
    for case in cases:
        counts = cells(case["counts"])
        found = ratings.difference(by_score(counts), len(counts) // 2)
        for name, expected in case["expected"].items():
            if name == "los_percent":
                assert round(100 * found.los, 2) == expected
            else:
                assert getattr(found, name) == pytest.approx(expected, rel=0.01, abs=0.01)


def test_llr_matches_fastchess(shared):
    cases = json.loads((shared / "stats/reference.json").read_text())["sprt"]
    offered = [case for case in cases if case["model"] != "bayesian"]
    assert len(offered) == 10
    for case in offered:
        test = Sprt(case["elo0"], case["elo1"], case["alpha"], case["beta"], case["model"])
        assert test.llr(cells(case["counts"])) == pytest.approx(case["llr"], rel=0.01, abs=0.01)
        assert test.bounds == pytest.approx((-2.944, 2.944), abs=0.001)


def test_twenty_draws_are_even_but_not_certain():
    found = ratings.difference({0.5: 10}, 2)
    assert (found.elo, found.los) == (0, 0.5)
    assert 20 < found.elo_error < 200


@pytest.mark.parametrize(
    "counts", [[0, 0, 0, 0, 10], [10, 0, 0, 0, 0], [144, 3, 1, 0, 0], [10**9, 0, 0, 0, 0]]
)
def test_lopsided_results_are_finite_and_decisive(counts):
    sign = 1 if counts[4] else -1
    found = ratings.difference(by_score(counts), 2)
    assert all(map(math.isfinite, found))
    assert sign * found.elo > found.elo_error > 0
    for model in ("logistic", "normalized"):
        assert 0 < sign * Sprt(0, 5, model=model).llr(counts) < math.inf


@pytest.mark.parametrize("pairs", [1, 2, 3, 5, 10])
def test_a_short_sweep_is_about_as_sure_as_a_sign_test(pairs):
    assert 0.4 < (1 - ratings.difference({1.0: pairs}, 2).los) / 0.5**pairs < 2


def test_llr_is_finite_on_any_counts_and_bounds():
    for counts in itertools.product((0, 1, 10**6), repeat=5):
        for test in (Sprt(-1000, 1000), Sprt(0, 5, model="normalized"), Sprt(-200, 200, model="normalized")):
            assert math.isfinite(test.llr(counts))


def test_two_agents_are_rated_half_their_difference_apart_from_zero():
    scores = by_score([34, 54, 63, 64, 75])
    lead = ratings.difference(scores, 2)
    first, second = ratings.bradley_terry({((0, 1, s),): n for s, n in scores.items()}, [(0, 1)], 2)
    assert first == pytest.approx((lead.elo / 2, lead.elo_error / 2))
    assert second == pytest.approx((-lead.elo / 2, lead.elo_error / 2))


def test_exact_expected_results_give_back_the_true_ratings():
    truth = [300, 50, -100, -250]
    met = [(0, 1), (0, 2), (0, 3), (2, 3)]
    rounds = {}
    for a, b in met:
        chance = 1 / (1 + 10 ** ((truth[b] - truth[a]) / 400))
        rounds |= {((a, b, 1.0),): 1000 * chance, ((a, b, 0.0),): 1000 * (1 - chance)}
    assert [elo for elo, _ in ratings.bradley_terry(rounds, met, 4)] == pytest.approx(truth, abs=0.01)


def test_intervals_cover_when_both_games_of_a_pair_go_the_same_way():
    """Intervals that took the games as independent would cover only 83% here."""
    rng = np.random.default_rng(1)
    truth, met = np.array([80, 0, -80]), [(0, 1), (0, 2), (1, 2)]
    covered = []
    for _ in range(200):
        rounds = Counter()
        for a, b in met:
            wins = rng.binomial(60, 1 / (1 + 10 ** ((truth[b] - truth[a]) / 400)))
            rounds.update({((a, b, 1.0),): wins, ((a, b, 0.0),): 60 - wins})
        elo, error = np.array(ratings.bradley_terry(rounds, met, 3)).T
        covered += list(abs(elo - truth) < error)
    assert 0.92 < np.mean(covered) < 0.98


@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (100, "H0")])
def test_sprt_keeps_its_error_rates(elo, wrong):
    rng, test = np.random.default_rng(2), Sprt(0, 100)
    verdicts = []
    for _ in range(200):
        counts = [0] * 5
        while not (verdict := test.verdict(test.llr(counts))):
            counts[2 * rng.binomial(2, 1 / (1 + 10 ** (-elo / 400)))] += 1
        verdicts.append(verdict)
    assert verdicts.count(wrong) <= 18  # 10 are expected, with a deviation of 3
