"""One finished game: a line of games.jsonl."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from mcts.notation import Written
from mcts.tournament.settings import Pairing

FORFEITS = ("crash", "hang", "illegal", "time")
ENDS = ("rules", "cut", *FORFEITS)
LARGEST = 1e250  # sums over a billion games stay finite


class Record(NamedTuple):
    """docs/tournaments.md describes each field."""

    pairing: Pairing
    number: int
    seats: list[str]
    position: str | None
    seed: int | None
    opening: int
    moves: list[Written]
    rewards: list[float] | None
    end: str
    loser: int | None
    reason: str | None
    searches: list[int]
    simulations: list[int]
    seconds: list[float]

    def to_line(self) -> bytes:
        return _encode(self._asdict()).encode() + b"\n"

    @classmethod
    def from_line(cls, line: bytes, players: int) -> Record:
        """Raises ValueError unless the line is a whole, well-formed record."""
        try:
            fields = json.loads(line)
            record = cls(**fields)
        except (TypeError, RecursionError):
            raise ValueError("it does not have the fields of a game") from None
        sound = {
            "pairing": _list_of(record.pairing, {str}),
            "number": type(record.number) is int and record.number >= 0,
            "seats": _list_of(record.seats, {str}) and len(record.seats) == players,
            "position": type(record.position) in (str, type(None)),
            "seed": type(record.seed) in (int, type(None)),
            "opening": type(record.opening) is int,
            "moves": _list_of(record.moves, {str, list})
            and all(_list_of(step, {str}) for step in record.moves if type(step) is list),
            "rewards": record.rewards is None or _numbers(record.rewards, players, -LARGEST),
            "end": record.end in ENDS,
            "loser": record.loser is None or (type(record.loser) is int and 0 <= record.loser < players),
            "reason": type(record.reason) in (str, type(None)),
            "searches": _numbers(record.searches, players, 0) and _list_of(record.searches, {int}),
            "simulations": _numbers(record.simulations, players, 0),
            "seconds": _numbers(record.seconds, players, 0),
        }
        if not all(sound.values()):
            raise ValueError(f'its "{min(sound, key=sound.__getitem__)}" is not valid')
        return record._replace(pairing=tuple(record.pairing))


_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def _list_of(items: Any, types: set[type]) -> bool:
    return type(items) is list and types.issuperset(map(type, items))


def _numbers(items: Any, count: int, least: float) -> bool:
    return _list_of(items, {int, float}) and len(items) == count and all(least <= x <= LARGEST for x in items)
