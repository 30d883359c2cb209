"""Saves the game at the table: on request, and unasked so that it is never lost."""

from __future__ import annotations

import contextlib
import time
from pathlib import Path

from mcts.catalog.syntax import split_name
from mcts.cli.play import shelf
from mcts.cli.play.saved import HUMAN
from mcts.cli.play.table import Table


class Keeper:
    """Writes over no file but one that holds this very game, unchanged since it was written or loaded."""

    def __init__(self, table: Table, source: Path | None = None) -> None:
        self._table = table
        self._title = Path(split_name(table.setup.game)[0]).name
        self._record_suffix = getattr(table.state, "record_suffix", None)
        self._written: dict[Path, str] = {}
        self._kept: Path | None = None
        if source is not None and source.suffix.lower() == ".json":
            self._written[source.resolve()] = source.read_text("utf-8", errors="replace")
            if source.resolve().parent == (shelf.games_folder() / "unfinished").resolve():
                self._kept = source

    def save(self, name: str) -> Path:
        """Write the game to the file that the human names, or to a new one in the working folder."""
        suffix = self._record_suffix or ".json"
        if not name:
            return shelf.write_new(Path(), self._title, suffix, self._text(suffix))
        path = Path(name).expanduser()
        if path.is_dir():
            return shelf.write_new(path, self._title, suffix, self._text(suffix))
        if path.suffix.lower() not in (suffix, ".json"):
            path = path.with_name(path.name + suffix)
        try:
            self._write(path, self._text(path.suffix.lower()))
        except FileExistsError:
            raise ValueError(f"{path} already exists, and is left as it is; choose another name") from None
        return path

    def keep(self) -> Path | None:
        """Bring the unasked copy up to date. A game with no moves needs none."""
        if not self._table.history.steps:
            self._discard()
            return None
        text = self._text(".json")
        if self._kept is not None:
            with contextlib.suppress(FileExistsError):  # resumed twice at once: each goes its own way
                self._write(self._kept, text)
                return self._kept
        self._kept = shelf.write_new(shelf.games_folder() / "unfinished", self._title, ".json", text)
        self._written[self._kept.resolve()] = text
        return self._kept

    def file_away(self) -> Path:
        """Move a game that is over to the finished ones."""
        suffix = self._record_suffix or ".json"
        path = shelf.write_new(shelf.games_folder() / "finished", self._title, suffix, self._text(suffix))
        self._discard()
        return path

    def _write(self, path: Path, text: str) -> None:
        write = shelf.replace if self._is_ours(path) else shelf.create
        write(path, text)
        self._written[path.resolve()] = text

    def _is_ours(self, path: Path) -> bool:
        return shelf.holds(path, self._written.get(path.resolve()))

    def _discard(self) -> None:
        if self._kept is not None and self._is_ours(self._kept):
            self._kept.unlink()
        self._kept = None

    def _text(self, suffix: str) -> str:
        setup = self._table.as_setup()
        if suffix == ".json":
            return setup.to_json()
        names = ["Human" if seat == HUMAN else seat for seat in setup.seats]
        rewards = self._table.rewards()
        tags = {"Event": "Casual game", "Date": time.strftime("%Y.%m.%d")}
        return self._table.state.write_record(
            setup.position, setup.moves, names=names, rewards=rewards, tags=tags
        )
