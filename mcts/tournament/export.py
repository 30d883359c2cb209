"""A stored tournament's games as CSV, or in the game's own record format (PGN for chess)."""

from __future__ import annotations

import csv as csv_module
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mcts.tournament import store
from mcts.tournament.record import Record
from mcts.tournament.settings import Settings

Target = Path | str | None

# The PGN standard's words for the Termination tag.
_TERMINATIONS = {
    "rules": "normal",
    "cut": "adjudication",
    "crash": "abandoned",
    "hang": "abandoned",
    "illegal": "rules infraction",
    "time": "time forfeit",
}


def check_targets(targets: Iterable[Target], keep: Iterable[Target], folder: Target) -> None:
    """Refuse, before any game is played, a file that cannot be written or that must not be."""
    taken = [Path(path).resolve() for path in keep if path is not None]
    own = Path(folder).resolve() if folder is not None else None
    taken += [own / name for name in (store.SETTINGS, store.GAMES, store.LOCK)] if own else []
    for target in (target for target in targets if target is not None):
        path = Path(target).resolve()
        if path in taken or path.name in (store.SETTINGS, store.GAMES):
            raise ValueError(f"writing {target} would overwrite a file that the tournament needs")
        if path.is_dir() or not (path.parent.is_dir() or path.parent == own):
            raise ValueError(f"cannot write {target}: it is a folder, or its folder does not exist")
        taken.append(path)


def check_records(state: Any) -> None:
    if not hasattr(state, "write_record"):
        raise ValueError(f"{type(state).__name__} has no record format such as PGN; use --csv")


def write_games(
    folder: Path, settings: Settings, state: Any, *, csv: Target = None, pgn: Target = None
) -> None:
    """Every stored game, in the order in which they ended. `state` is needed only for `pgn`."""
    if csv is not None:
        with open(csv, "w", newline="", encoding="utf-8", errors="replace") as file:
            writer = csv_module.writer(file)
            columns = ("agent", "reward", "searches", "simulations", "seconds")
            by_seat = [f"{column}_{seat}" for column in columns for seat in range(settings.players)]
            writer.writerow(
                ["number", *by_seat, "end", "loser", "reason", "position", "seed", "opening", "moves"]
            )
            store.read_games(
                folder, settings.players, lambda record: writer.writerow(map(_inert, _row(record)))
            )
    if pgn is not None:
        with open(pgn, "w", encoding="utf-8", errors="replace") as file:
            store.read_games(
                folder, settings.players, lambda record: file.write(_native(state, settings, record))
            )


def _row(record: Record) -> list[Any]:
    rewards: Iterable[float | None] = record.rewards or [None] * len(record.seats)
    by_seat = [*record.seats, *rewards, *record.searches, *record.simulations, *record.seconds]
    ending = [record.end, record.loser, record.reason]
    return [
        record.number,
        *by_seat,
        *ending,
        record.position,
        record.seed,
        record.opening,
        " ".join(step if isinstance(step, str) else "+".join(step) for step in record.moves),
    ]


def _inert(cell: Any) -> Any:
    """Spreadsheets run text that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _native(state: Any, settings: Settings, record: Record) -> str:
    round_number, turn = divmod(record.number, len(record.pairing))
    tags = {"Event": "mcts tournament", "Round": f"{round_number + 1}.{turn + 1}"}
    if settings.clock:
        tags["TimeControl"] = "{:g}+{:g}".format(*settings.clock)
    tags["Termination"] = _TERMINATIONS[record.end]
    text = state.write_record(
        record.position,
        record.moves,
        names=record.seats,
        rewards=record.rewards,
        tags=tags,
        comment=record.reason,
    )
    return text.rstrip("\n") + "\n\n"
