"""From the game and agents as a caller gives them, to what the settings hold."""

from __future__ import annotations

import inspect
import json
import pickle
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mcts.catalog import expand_sweep
from mcts.catalog.syntax import split_name
from mcts.tournament import sources

# Files that were named have digests already, and a script changes whenever its call to `run` does.
_NOT_WATCHED = ("_user_", "__main__", "mcts.", "games.")


def name_agents(texts: Iterable[str]) -> dict[str, str]:
    """Sweeps expanded, and each agent under a name of its own: a second `uct` is `uct #2`."""
    seen: Counter[str] = Counter()
    agents = {}
    for text in (agent for typed in texts for agent in expand_sweep(typed)):
        seen[text] += 1
        agents[text if seen[text] == 1 else f"{text} #{seen[text]}"] = text
    return agents


def name_state(state: Any) -> str:
    """Stands in the settings for a game that was given as an object, and tells its starts apart."""
    kind: Any = type(state)
    shown = repr(getattr(state, "__dict__", "")) if kind.__repr__ is object.__repr__ else repr(state)
    return f"{kind.__qualname__} (start {sources.digest(re.sub(r' at 0x[0-9a-fA-F]+', '', shown))})"


def source_digests(files: dict[str, sources.Bundle], objects: Mapping[str, Any]) -> dict[str, str]:
    """What must not change within a run: the files that were named, and the code behind `objects`."""
    digests = {typed: sources.digest_of_bundle(bundle) for typed, bundle in files.items()}
    for name, item in objects.items():
        module = type(item).__module__
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        if callable(getattr(item, "version", None)):
            digests[name] = str(item.version())
        elif file.endswith(".py") and "site-packages" not in file and not module.startswith(_NOT_WATCHED):
            digests[module] = sources.digest_of_bundle(sources.bundle_of(Path(file)))
    return digests


def can_travel(state: Any, texts: Iterable[str]) -> bool:
    """Whether another process can load the game and agents: not if a script or notebook defines them."""
    if any(split_name(text)[0].startswith("__main__:") for text in texts):
        return False
    try:
        pickled = pickle.dumps(state)
    except (pickle.PicklingError, TypeError, AttributeError):
        return False
    return b"__main__" not in pickled and b"_user_" not in pickled


def techniques_of(players: Mapping[str, Any], state: Any) -> dict[str, dict[str, Any]]:
    """Each search's settings in force, as JSON would give them back."""
    searches = {name: player for name, player in players.items() if hasattr(player, "techniques")}
    return json.loads(json.dumps({name: s.techniques(state) for name, s in searches.items()}, default=_label))


def _label(value: Any) -> str:
    return value.__name__ if inspect.isroutine(value) else type(value).__name__
