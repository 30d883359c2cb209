"""A game in a file: this program's own JSON, or the game's own kind of record, such as PGN."""

from __future__ import annotations

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcts.catalog import load_game
from mcts.cli.history import History

HUMAN = "human"
FORMAT = "mcts saved game"
VERSION = 1
MOST_BYTES = 2**20


@dataclass
class Setup:
    """All that it takes to start a game, or to take it up again."""

    game: str
    position: str | None = None
    deal: int | None = None  # for the game's from_seed
    moves: list[Any] = field(default_factory=list)
    seats: list[str] = field(default_factory=list)  # HUMAN or an AGENT
    simulations: int | None = None
    seconds: float | None = None
    textbook: bool = False
    seed: int = 0
    resigned: int | None = None

    def replay(self) -> History:
        """The game up to its last move."""
        start = load_game(self.game, self.position)
        if self.deal is not None and hasattr(start, "from_seed"):
            start = start.from_seed(self.deal)
        return History(start, self.moves)

    def to_json(self) -> str:
        """The text of a saved game."""
        document = {"format": FORMAT, "version": VERSION, **dataclasses.asdict(self)}
        return json.dumps(document, indent=1) + "\n"


def _texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**63


_IS_VALID = {
    "game": lambda value: isinstance(value, str),
    "position": lambda value: value is None or isinstance(value, str),
    "deal": lambda value: value is None or _count(value),
    "moves": lambda value: isinstance(value, list) and all(isinstance(m, str) or _texts(m) for m in value),
    "seats": _texts,
    "simulations": lambda value: value is None or _count(value),
    "seconds": lambda value: value is None or type(value) in (int, float),
    "textbook": lambda value: isinstance(value, bool),
    "seed": _count,
    "resigned": lambda value: value is None or _count(value),
}


def read_saved(path: Path) -> Setup:
    """The game in a JSON file. It runs nothing that the file names."""
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise ValueError(f"{path}: a saved game may have up to {MOST_BYTES // 2**20} MB")
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not a saved game: {error}") from None
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise ValueError(f'{path} is not a saved game: it lacks "format": "{FORMAT}"')
    if (version := document.pop("version", None)) != VERSION:
        raise ValueError(f"{path} has format version {version!r}, and this program reads version {VERSION}")
    for key in sorted(document.keys() ^ _IS_VALID.keys()):
        raise ValueError(
            f"{path}: {key!r} is {'not a field of a saved game' if key in document else 'missing'}"
        )
    for key, is_valid in _IS_VALID.items():
        if not is_valid(document[key]):
            raise ValueError(f"{path}: {key!r} cannot be {json.dumps(document[key]):.60}")
    return Setup(**document)
