"""Moves of a user's own kind, as people type them."""

import enum
import itertools
from dataclasses import dataclass

import pytest

from mcts.game import GameError, choices
from mcts.notation import read_move


@dataclass
class Bid:
    count: int
    face: int


class Way(enum.Enum):
    LEFT = "l"


@dataclass
class Offers:
    moves: object

    def player(self):
        return 0

    def legal_actions(self):
        return self.moves


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        ("1 2", Bid(1, 2)),
        ("2,1", Bid(2, 1)),
        ("bid(count=1, face=2)", Bid(1, 2)),
        ("left", Way.LEFT),
        ("0 1", (0, 1)),
    ],
)
def test_a_move_needs_no_class_or_field_names(typed, move):
    assert read_move(Offers([Bid(1, 2), Bid(2, 1), Way.LEFT, (0, 1)]), typed) == move


def test_a_set_of_strings_has_one_order_in_every_process():
    assert choices(Offers(set("qwertyuiop"))) == sorted("qwertyuiop")


def test_endless_moves_are_refused():
    with pytest.raises(GameError, match="up to 65,535 moves"):
        choices(Offers(itertools.count()))
