"""Where games are written: files that the human names, and the folder that keeps every game unasked."""

from __future__ import annotations

import itertools
import os
import re
import tempfile
import time
from pathlib import Path


def games_folder() -> Path:
    """Holds `unfinished` and `finished`."""
    import platformdirs

    return Path(os.environ.get("MCTS_GAMES_DIR") or platformdirs.user_data_path("mcts-arena") / "games")


def unfinished_games() -> list[Path]:
    """The games that can be resumed, latest first."""
    paths = (games_folder() / "unfinished").glob("*.json")
    return sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def write_new(folder: Path, title: str, suffix: str, text: str) -> Path:
    """Write to a dated name that no file has yet."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"\W+", "-", title.lower()).strip("-")[:40] + time.strftime("-%Y%m%d-%H%M")
    for number in itertools.count(1):
        path = folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}"
        try:
            create(path, text)
        except FileExistsError:
            continue
        return path
    raise AssertionError


def create(path: Path, text: str) -> None:
    """Write a file that must not exist yet."""
    with path.open("x", encoding="utf-8") as file:
        file.write(text)


def replace(path: Path, text: str) -> None:
    """Write over a file. If that fails, the old one is left whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        create(draft := Path(folder, "draft"), text)
        draft.replace(path)


def holds(path: Path, text: str | None) -> bool:
    """Whether the file is just as `text` was written to it."""
    return text is not None and path.is_file() and path.read_text("utf-8", errors="replace") == text
