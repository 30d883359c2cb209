"""A tournament's folder: settings.json, and games.jsonl with one finished game a line."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import time
import types
import typing
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from mcts.tournament.record import Record
from mcts.tournament.settings import Settings

FORMAT = 1
SETTINGS, GAMES, LOCK = "settings.json", "games.jsonl", "lock"
MOST_LINE_BYTES = MOST_SETTINGS_BYTES = 16 * 2**20
SYNC_SECONDS = 2.0


def read_settings(folder: Path) -> Settings:
    path = folder / SETTINGS
    if not path.is_file():
        raise ValueError(f"{folder} is not a stored tournament: it has no {SETTINGS}")
    try:
        if path.stat().st_size > MOST_SETTINGS_BYTES:
            raise ValueError(f"it is larger than {MOST_SETTINGS_BYTES // 2**20} MB")
        stored = json.loads(path.read_bytes())
        version = stored.pop("format", None) if isinstance(stored, dict) else None
        if version != FORMAT:
            raise ValueError(f"its format is {version!r}, and this version reads format {FORMAT}")
        return _typed(stored, Settings, "settings")
    except (ValueError, RecursionError, OverflowError) as error:
        raise ValueError(f"{path} cannot be read: {error}") from None


def _typed(value: Any, kind: Any, name: str) -> Any:
    """JSON's `value` as the annotated type `kind`, or ValueError."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is types.UnionType:
        return None if value is None else _typed(value, parts[0], name)
    if origin is tuple and isinstance(value, list) and len(value) == len(parts):
        return tuple(_typed(item, part, name) for item, part in zip(value, parts, strict=True))
    if origin is dict and isinstance(value, dict):
        return {_typed(key, str, name): _typed(item, parts[1], name) for key, item in value.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(value, dict):
        fields = typing.get_type_hints(kind)
        if odd := value.keys() ^ fields.keys():
            raise ValueError(f"{min(odd)!r} is missing or unknown")
        return kind(**{key: _typed(item, fields[key], key) for key, item in value.items()})
    if kind is float and type(value) is int:
        return float(value)
    if kind is Any or type(value) is kind:
        return value
    raise ValueError(f'its "{name}" is not valid')


def read_games(folder: Path, players: int, take: Callable[[Record], object]) -> int:
    """Give each stored game to `take`. Returns the file's length without a torn last line."""
    path, length = folder / GAMES, 0
    if not path.exists():
        return 0
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MOST_LINE_BYTES), b""), 1):
            try:
                if len(line) == MOST_LINE_BYTES:
                    raise ValueError(f"it is longer than {MOST_LINE_BYTES // 2**20} MB")
                if line.strip():
                    take(Record.from_line(line, players))
            except ValueError as error:
                is_torn = isinstance(error, json.JSONDecodeError | UnicodeError)
                if is_torn and (not line.endswith(b"\n") or not file.read(1)):
                    break
                cure = "Delete that line; the tournament's command then plays whatever is missing."
                raise ValueError(f"{path}, line {number}, cannot be used: {error}. {cure}") from None
            length += len(line)
    return length


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system releases the lock when its holder dies, however it dies."""
    import filelock

    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"another tournament is running in {folder}") from None
    try:
        yield
    finally:
        lock.release()


def continued(folder: Path, asked: Settings) -> Settings:
    """The settings under which to go on in `folder`. Raises ValueError if its games had others."""
    if not (folder / SETTINGS).exists():
        if (folder / GAMES).exists():
            raise ValueError(f"{folder} has a {GAMES} but no {SETTINGS}; choose another folder")
        return asked
    stored = read_settings(folder)
    faults = []
    if asked.games < stored.games:
        faults.append(f"games was {stored.games}, and can only grow")
    if dropped := [name for name in stored.agents if name not in asked.agents]:
        faults.append(f"it has the agent {dropped[0]}, and agents can only be added")
    elif stored.sprt and list(stored.agents) != list(asked.agents):
        faults.append(f"its SPRT tests {' against '.join(stored.agents)}")
    for key in (field.name for field in dataclasses.fields(Settings)):
        was, now = getattr(stored, key), getattr(asked, key)
        if key == "sources":
            faults += [f"{name} has changed" for name in was if now.get(name, was[name]) != was[name]]
        elif key == "techniques":
            faults += [
                f"{name} searched in another way" for name in was if now.get(name, was[name]) != was[name]
            ]
        elif key == "openings" and was != now:
            faults.append("its openings were not these")
        elif key not in ("games", "agents", "pairing_size") and was != now:
            faults.append(f"{key.replace('_', '-')} was {was}, not {now}")
    if faults:
        raise ValueError(
            f"{folder} holds a tournament with other settings: {'; '.join(faults)}. Choose another folder."
        )
    return dataclasses.replace(asked, pairing_size=stored.pairing_size)


def write_settings(folder: Path, settings: Settings) -> None:
    """All or nothing, so that a crash leaves the old settings or the new."""
    draft = folder / f"{SETTINGS}.new"
    with _explained(folder), draft.open("w", encoding="utf-8") as file:
        json.dump({"format": FORMAT, **dataclasses.asdict(settings)}, file, indent=2)
        file.write("\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(folder / SETTINGS)


class GameLog:
    """Appends games after the first `length` bytes. Each is with the system when `append` returns."""

    def __init__(self, folder: Path, length: int) -> None:
        self._folder = folder
        self._file: BinaryIO = (folder / GAMES).open("a+b", buffering=0)
        self._synced = time.monotonic()
        if self._file.seek(0, os.SEEK_END) > length:
            self._file.truncate(length)
        self._file.seek(max(0, length - 1))
        self._separator = b"" if self._file.read(1) in (b"", b"\n") else b"\n"

    def append(self, records: Sequence[Record]) -> None:
        lines = [record.to_line() for record in records]
        if max(map(len, lines)) >= MOST_LINE_BYTES:
            raise ValueError(
                f"a game's record may have up to {MOST_LINE_BYTES // 2**20} MB; lower --max-plies"
            )
        data, self._separator = self._separator + b"".join(lines), b""
        with _explained(self._folder):
            while data:
                data = data[self._file.write(data) :]
            if time.monotonic() > self._synced + SYNC_SECONDS:  # bounds what a power cut can take
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()

    def close(self) -> None:
        self._file.close()


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cure = f"The games so far are kept: make room, and run the same command with --out {folder}"
        raise OSError(f"cannot write in {folder}: {error.strerror}. {cure}") from error
