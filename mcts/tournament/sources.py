"""The user's own Python files: noticing an edit, and carrying them to other machines."""

from __future__ import annotations

import ast
import dataclasses
import hashlib
import importlib
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from mcts.catalog.loading import names_a_file
from mcts.catalog.syntax import split_name, split_settings
from mcts.tournament.settings import Settings

Bundle = dict[str, bytes]
"""A file first, then the modules beside it that it imports, each by its path from the file's folder."""


def bundles(texts: Iterable[str]) -> dict[str, Bundle]:
    """The files that these GAME and AGENT names refer to, by their paths as typed."""
    found = {}
    for text in texts:
        name, rest = split_name(text)
        values = [value.strip("\"'") for value in split_settings(rest).values()] if ".py:" in rest else []
        for word in filter(names_a_file, [name, *values]):
            typed = word.rpartition(":")[0]
            if (path := Path(typed).expanduser()).is_file():
                found[typed] = bundle_of(path.resolve())
    return found


def bundle_of(path: Path) -> Bundle:
    bundle: Bundle = {}
    waiting = [path]
    while waiting:
        file = waiting.pop()
        if (name := file.relative_to(path.parent).as_posix()) not in bundle:
            bundle[name] = file.read_bytes()
            waiting += _imported(bundle[name], path.parent, Path(name).parent.parts)
    return bundle


def _imported(source: bytes, root: Path, package: tuple[str, ...]) -> Iterator[Path]:
    """The files under `root` that the import statements in `source` may mean."""
    modules: list[list[str]] = []
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # Python will say so, if it ever imports the file
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            modules += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            modules += [[*base, *re.findall(r"\w+", node.module or ""), alias.name] for alias in node.names]
    for parts in modules:
        if parts[0] not in ("mcts", "games"):  # a file may well lie in a clone of this project
            for length in range(1, len(parts) + 1):
                stem = root.joinpath(*parts[:length])
                yield from filter(Path.is_file, (stem.with_name(f"{stem.name}.py"), stem / "__init__.py"))


def digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


def digest_of_bundle(bundle: Bundle) -> str:
    """Of the code alone, so that a new comment or other line ends do not stop a run from resuming."""
    return digest([_code(source) for source in bundle.values()])


def _code(source: bytes) -> str | bytes:
    try:
        return ast.dump(ast.parse(source))
    except SyntaxError:
        return source


_unpacked: dict[str, tempfile.TemporaryDirectory[str]] = {}


def unpack(settings: Settings, files: dict[str, Bundle]) -> Settings:
    """Write the files on this machine, and give settings that point to them. One thread at a time."""
    paths = {}
    for typed, bundle in files.items():
        if (key := digest(bundle)) not in _unpacked:
            _unpacked[key] = tempfile.TemporaryDirectory(prefix="mcts-")
            _write(bundle, Path(_unpacked[key].name))
        paths[typed] = str(Path(_unpacked[key].name, next(iter(bundle))))
    if not paths:
        return settings
    pattern = re.compile(f"""(?<![^=\\s"'])({"|".join(map(re.escape, paths))})(?=:)""")

    def moved(text: str) -> str:
        return pattern.sub(lambda match: paths[match[1]], text)

    agents = {name: moved(text) for name, text in settings.agents.items()}
    return dataclasses.replace(settings, game=moved(settings.game), agents=agents)


def _write(bundle: Bundle, folder: Path) -> None:
    for name, source in bundle.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(source)
    # A cluster's workers live long, and may hold older modules of the same names.
    older = tuple(directory.name for directory in _unpacked.values())
    tops = {name.split("/")[0].removesuffix(".py") for name in bundle}
    for name, module in list(sys.modules.items()):
        if name.split(".")[0] in tops and str(getattr(module, "__file__", None) or older[-1]).startswith(
            older
        ):
            del sys.modules[name]
    sys.path.insert(
        min((sys.path.index(old) for old in older if old in sys.path), default=len(sys.path)), str(folder)
    )
    importlib.invalidate_caches()
