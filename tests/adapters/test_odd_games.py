"""Moves that `==` cannot compare, and slips that would otherwise only make a game play badly."""

import copy

import numpy as np
import pytest
from typer.testing import CliRunner

import mcts
import mcts.tournament
from mcts.cli import app

pytestmark = pytest.mark.usefixtures("unhurried")


class Pile:
    """Take one to three; the last stone wins."""

    reward_range = (0, 1)

    def __init__(self, stones=5):
        self.stones, self.turn = stones, 0

    def player(self):
        return self.turn

    def legal_actions(self):
        return [self.move(count) for count in (1, 2, 3) if count <= self.stones]

    def move(self, count):
        return count

    def copy(self):
        return copy.copy(self)

    def apply(self, action):
        self.stones, self.turn = self.stones - int(action), 1 - self.turn

    def rewards(self):
        return None if self.stones > 0 else (self.turn, 1 - self.turn)


class ArrayMoves(Pile):
    def move(self, count):
        return np.array([0, count])

    def apply(self, action):
        super().apply(action[1])


class Take:
    def __init__(self, count):
        self.pile, self.count = 0, count

    def __int__(self):
        return self.count


class ObjectMoves(Pile):
    move = Take


@pytest.mark.parametrize("cls", [ArrayMoves, ObjectMoves])
def test_any_move_can_be_played_and_shown(cls, tmp_path, monkeypatch):
    report = mcts.tournament.run(cls(), ["default", "alphabeta"], games=2, jobs=1, out=tmp_path / "run")
    assert [(row.wins, row.losses, row.forfeits) for row in report.standings] == [(1, 1, {})] * 2

    monkeypatch.setenv("MCTS_GAMES_DIR", str(tmp_path))
    words = ["play", f"{__file__}:{cls.__name__}", "--simulations", "200", "--no-review"]
    played = CliRunner().invoke(app, words, "0 2\n", catch_exceptions=False).stdout
    assert "You lose" in played


@pytest.mark.parametrize("cls", [ArrayMoves, ObjectMoves])
def test_any_move_can_lead_a_defence_or_a_puzzles_line(cls):
    lost = mcts.search(cls(8), simulations=5000)
    assert (lost.proven, lost.plies, lost.children[0].probability) == (0, 4, 1)
    assert "loss in 4 plies" in repr(lost)

    class Solitaire(cls):
        players = 1

        def player(self):
            return 0

        def rewards(self):
            return None if self.stones else [self.turn]

    line = mcts.search(Solitaire(60), simulations=20)
    assert line.children[0].probability == 1 and line.pv[0] is line.action


class PlaysInPlace(Pile):
    def play(self, action):
        self.apply(action)
        return self


class AppliesToACopy(Pile):
    def apply(self, action):
        after = self.copy()
        Pile.apply(after, action)
        return after


class OwnEvaluate(Pile):
    def evaluate(self, player):
        return 0


class BareOutcomes(Pile):
    def player(self):
        return mcts.CHANCE if self.turn else 0

    def chance_outcomes(self):
        return {1: 0.5, 2: 0.5}


class ForgetsToReturn(Pile):
    def legal_actions(self):
        super().legal_actions()


@pytest.mark.parametrize(
    ("cls", "words"),
    [
        (PlaysInPlace, "changed the state in place"),
        (AppliesToACopy, "name it play"),
        (OwnEvaluate, r"calls evaluate\(\), with no other"),
        (BareOutcomes, "probability. pairs"),
        (ForgetsToReturn, "gave no moves"),
    ],
)
def test_a_slip_is_named_and_the_callers_state_is_kept(cls, words):
    state = cls()
    with pytest.raises(mcts.GameError, match=words):
        mcts.search(state, simulations=100)
    assert vars(state) == vars(Pile())


class Stuck(Pile):
    def apply(self, action):
        self.turn = 1 - self.turn


@pytest.mark.parametrize("name", ["Pile", "Stuck"])
def test_check_tells_of_games_that_never_end(name):
    said = CliRunner().invoke(app, ["check", f"{__file__}:{name}", "--games", "1"]).stdout
    assert said.startswith("OK") and ("1 of them did not end" in said) == (name == "Stuck")
