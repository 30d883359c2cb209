"""Moves as text and back, for any game: the prompt, `--moves` and saved games all read them here."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from mcts.actions import place_of
from mcts.game import CHANCE, SIMULTANEOUS, choices, format_action, is_default, parse_action, player_count

Written = str | list[str]
"""One step of a game: a move or an outcome of chance, or a move a player where all choose at once."""

_LABELS = re.compile(r"\b[A-Za-z_]\w*[(=.]")  # as in Bid(count=1, face=2) and Move.LEFT


def prints_as_address(thing: Any) -> bool:
    """Whether `str` would give only a class name and an address."""
    return is_default(thing, "__str__") and is_default(thing, "__repr__")


def action_name(state: Any, action: Any) -> str:
    """A move as people write it. An object with no text of its own is named by its attributes."""
    if prints_as_address(action) and not hasattr(state, "format_action"):
        return ",".join(map(str, getattr(action, "__dict__", {}).values())) or type(action).__name__
    return str(format_action(state, action))


def move_names(state: Any, seat: int | None = None) -> dict[str, Any]:
    """The open actions by name. Namesakes are numbered, so that each can be typed."""
    seen: Counter[str] = Counter()
    moves = {}
    for action in choices(state, seat):
        name = action_name(state, action)
        seen[name] += 1
        moves[name if seen[name] == 1 else f"{name}#{seen[name]}"] = action
    return moves


def read_move(state: Any, text: str, seat: int | None = None) -> Any:
    """The action that `text` names. Raises ValueError with the reason if there is none."""
    text = text.strip()
    if _reads_its_own(state):
        return parse_action(state, text, seat)
    moves = move_names(state, seat)
    if text in moves:
        return moves[text]
    # People type 0 1 or 0,1 for the action (0, 1).
    alike = [name for name in moves if _words(name) == _words(text) != []]
    alike = alike or [name for name in moves if _words(_LABELS.sub("", name)) == _words(text) != []]
    return moves[alike[0]] if len(alike) == 1 else parse_action(state, text, seat)


def write_move(state: Any, action: Any, seat: int | None = None) -> str:
    """The text that `read_move` turns back into `action`."""
    if _reads_its_own(state):
        return action_name(state, action)
    moves = move_names(state, seat)
    place = place_of(action, list(moves.values()))
    assert place is not None
    return list(moves)[place]


def read_step(state: Any, written: Written) -> Any:
    """What `successor` takes. Where all choose at once, text is split at plus signs."""
    if state.rewards() is not None:
        raise ValueError("the game is already over")
    if state.player() != SIMULTANEOUS:
        if not isinstance(written, str):
            raise ValueError("only one player moves here")
        return read_move(state, written)
    parts = written.split("+") if isinstance(written, str) else written
    if len(parts) != player_count(state):
        raise ValueError(f"all {player_count(state)} players choose at once here; join their moves with +")
    return tuple(read_move(state, part, seat) for seat, part in enumerate(parts))


def write_step(state: Any, step: Any) -> Written:
    """The inverse of `read_step`."""
    if state.player() == SIMULTANEOUS:
        return [write_move(state, action, seat) for seat, action in enumerate(step)]
    return write_move(state, step)


def split_moves(text: str | None) -> list[str]:
    """The moves of a line as people paste it: commas after moves and move numbers are dropped."""
    words = (re.sub(r"^\d+\.+(?!\d+$)", "", word).rstrip(",") for word in (text or "").split())
    return [word for word in words if word]


def _reads_its_own(state: Any) -> bool:
    return hasattr(state, "parse_action") and state.player() != CHANCE


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,()\[\]{}'\"]+", text.casefold())
