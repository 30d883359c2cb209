"""The numbers by which the loop knows a plain game's moves, which may be any objects."""

import enum
import hashlib
from collections.abc import Hashable
from typing import Any

from mcts import conformance
from mcts.bits import mix
from mcts.core.rules import Rules
from mcts.game import CHANCE, SIMULTANEOUS, is_default
from mcts.native.machine import fill, signed

Moves = Any
"""Indexed by code: a tuple where the code is the move's place, a dict where it is `number_for` the move.

At a simultaneous node it is a list with one of those for each player.
"""


def number_for(thing: Any) -> int:
    """64 bits that are equal for equal things, in every process."""
    if isinstance(thing, int) and -(1 << 63) <= thing < 1 << 63:
        return thing
    content = (type(thing) is not str and conformance.snapshot(thing)) or repr(thing).encode()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def is_value(move: Any) -> bool:
    """Whether a move means the same on every copy of a state, and so holds no piece of one."""
    if isinstance(move, int | str | enum.Enum):
        return True
    if isinstance(move, tuple | frozenset):
        return all(map(is_value, move))
    hashes_by_content = isinstance(move, Hashable) and not is_default(move, "__hash__")
    return move is None or (hashes_by_content and all(map(is_value, getattr(move, "__dict__", {}).values())))


def by_code(moves: Moves) -> dict[int, Any]:
    """One player's moves as a dict."""
    return moves if type(moves) is dict else dict(enumerate(moves))


def _by_content(actions: Any) -> dict[int, Any]:
    coded: dict[int, Any] = {}
    for action in actions:
        code = number_for(action)
        while code in coded:  # two moves that look alike, such as two cards of one kind
            code = signed(mix(code))
        coded[code] = action
    return coded


class MoveLister:
    """A move's place serves as its code, unless moves of different states have to be matched."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._coded = _by_content if rules.hidden or rules.records_movers or rules.key else tuple

    def list(self, state: Any, player: int) -> tuple[Moves, Any]:
        """The moves, and their weights or None."""
        rules = self._rules
        if player >= 0:
            if rules.priors is None:
                return self._coded(fill(None, state.legal_actions())), None
            pairs = [*rules.priors(state)]
            conformance.check_priors(state, pairs)
        elif player == CHANCE and rules.has_chance:
            pairs = [*state.chance_outcomes()]
        elif player == SIMULTANEOUS and rules.has_joint_moves:
            return [
                self._coded(fill(None, state.legal_actions_for(seat))) for seat in range(rules.players)
            ], None
        else:
            return (), None
        return self._coded([action for action, _ in pairs]), [weight for _, weight in pairs]
