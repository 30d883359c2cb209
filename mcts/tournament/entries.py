"""From the game and agents as a caller gives them, to what the settings hold."""

from __future__ import annotations

import inspect
import json
import pickle
import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mcts.catalog import expand_sweep
from mcts.catalog.syntax import split_name
from mcts.tournament import sources
from mcts.tournament.referee import Referee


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


def source_digests(files: dict[str, sources.Bundle], objects: Iterable[Any]) -> dict[str, str]:
    """For the files that were named, and the user's modules that define `objects`."""
    digests = {typed: sources.digest_of_bundle(bundle) for typed, bundle in files.items()}
    for item in objects:
        module = type(item).__module__
        file = getattr(sys.modules.get(module), "__file__", None)
        is_own = file and not module.startswith(("_", "mcts.", "games.")) and "site-packages" not in file
        if is_own and str(file).endswith(".py"):
            digests[module] = sources.digest_of_bundle(sources.bundle_of(Path(str(file))))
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


def try_agents(referee: Referee) -> tuple[dict[str, dict[str, Any]], list[Any]]:
    """Start every agent, so that mistakes show and compiling is done before any game.

    Returns each search's techniques, as JSON would give them back, and the players.
    """
    techniques, players = {}, []
    for name in referee.settings.agents:
        players.append(player := referee.contestant(name).player)
        if hasattr(player, "techniques"):
            techniques[name] = json.loads(json.dumps(player.techniques(referee.state), default=_label))
    return techniques, players


def _label(value: Any) -> str:
    return value.__name__ if inspect.isroutine(value) else type(value).__name__
