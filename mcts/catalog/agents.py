"""AGENT names."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

import mcts
from mcts.baselines import AlphaBeta, RandomPlayer
from mcts.catalog.loading import blamed_on, installed, load_object
from mcts.catalog.settings import Parameters, defaults_of, parameters_of, read_values
from mcts.catalog.syntax import expand_sweep, split_name, split_settings, unknown
from mcts.extras import MissingExtra
from mcts.policies import POLICIES

GROUP = "mcts.agents"
MOST_SIMULATIONS = 10**15
MOST_SECONDS = 10**6

_BASELINES: dict[str, Callable[..., Any]] = {"random": RandomPlayer, "alphabeta": AlphaBeta}


def _optional(name: str, annotation: str) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


_BUDGET = {"simulations": _optional("simulations", "int"), "seconds": _optional("seconds", "float")}


@dataclass(frozen=True)
class AgentSpec:
    """An agent as it was named, ready to be built any number of times."""

    text: str
    simulations: int | None
    seconds: float | None
    settings: dict[str, Any]
    factory: Callable[..., Any]
    takes_seed: bool
    is_ours: bool  # False for the user's own player, whose exceptions are its own fault

    def build(self, seed: int | None = None) -> Any:
        """A new player. A seed in the name wins over this one."""
        with blamed_on(self.text):
            return self.factory(**({"seed": seed} if self.takes_seed else {}) | self.settings)


def check_budget(simulations: int | None, seconds: float | None) -> None:
    """Refuse a budget that no search can keep."""
    if simulations is not None and not 1 <= simulations <= MOST_SIMULATIONS:
        raise ValueError(f"simulations must be from 1 to {MOST_SIMULATIONS:.0e}, not {simulations}")
    if seconds is not None and not 0 < seconds <= MOST_SECONDS:
        raise ValueError(f"seconds must be above 0 and at most {MOST_SECONDS:,}, not {seconds}")


def parse_agent(text: str, textbook: bool = False) -> AgentSpec:
    """The agent that `text` names. `textbook` switches off a tree search's techniques."""
    if len(expand_sweep(text)) > 1:
        raise ValueError(f"{text} is a sweep, which stands for several agents; only a tournament takes one")
    name, rest = split_name(text)
    factory, parameters = _find(name)
    settings = read_values(name, split_settings(rest), {**parameters, **_BUDGET})
    simulations, seconds = settings.pop("simulations", None), settings.pop("seconds", None)
    check_budget(simulations, seconds)
    is_search = isinstance(factory, functools.partial)
    if is_search:
        settings.setdefault("textbook", textbook)
    return AgentSpec(
        text, simulations, seconds, settings, factory, "seed" in parameters, is_search or ":" not in name
    )


def agent_names() -> dict[str, dict[str, Any]]:
    """Each agent with its own settings and their defaults. Those of `default` serve every policy too."""
    names = {"default": defaults_of({**_BUDGET, **_search_parameters()})}
    names |= {name: policy._asdict() for name, policy in POLICIES.items()}
    for name in (*_BASELINES, *sorted(installed(GROUP))):
        names[name] = {}
        with contextlib.suppress(ValueError, MissingExtra):  # naming that agent says what it lacks
            names[name] = {key: value for key, value in defaults_of(_find(name)[1]).items() if key != "seed"}
    return names


def _find(name: str) -> tuple[Callable[..., Any], Parameters]:
    """What builds the agent, and the settings that it takes."""
    known = name.lower()
    if known in _BASELINES:
        return _class_agent(name, _BASELINES[known])
    if known in installed(GROUP):
        with blamed_on(name):
            factory = installed(GROUP)[known].load()
        return _class_agent(name, factory)
    source, _, word = name.partition(":")
    if word and source in (*_BASELINES, *installed(GROUP), "default", *POLICIES):
        raise ValueError(f"{word!r} should be setting=value, as in {source}:simulations=1000")
    if word:
        return _class_agent(name, load_object(name))
    if known == "default":
        return functools.partial(_build_search, None, ()), _search_parameters()
    if known in POLICIES:
        policy = POLICIES[known]
        kind: Any = type(policy)
        fields = {key: p.replace(default=getattr(policy, key)) for key, p in parameters_of(kind).items()}
        return _policy_agent(functools.partial(kind, **policy._asdict()), fields)
    if known.endswith(".py"):
        raise ValueError(f"name the agent's class too, as in {name}:MyAgent")
    raise unknown("an agent", name, ["default", *POLICIES, *_BASELINES, *installed(GROUP), "file.py:Class"])


def _class_agent(name: str, factory: Any) -> tuple[Callable[..., Any], Parameters]:
    parameters = parameters_of(factory)
    if hasattr(factory, "score") or hasattr(factory, "log_weight"):
        if not hasattr(factory, "search"):
            return _policy_agent(factory, parameters)
    elif isinstance(factory, type) and not hasattr(factory, "search"):
        raise ValueError(
            f"{name} has no search() method, as an agent has, nor a policy's score() or log_weight()"
        )
    if "seed" in parameters:  # always given, so never missing
        parameters["seed"] = _optional("seed", "int")
    return factory, parameters


def _policy_agent(make: Callable[..., Any], fields: Parameters) -> tuple[Callable[..., Any], Parameters]:
    shared = {key: parameter for key, parameter in _search_parameters().items() if key not in fields}
    return functools.partial(_build_search, make, tuple(fields)), {**fields, **shared}


def _build_search(make_policy: Any, fields: tuple[str, ...], /, textbook: bool, **settings: Any) -> Any:
    own = {key: settings.pop(key) for key in fields if key in settings}
    build: Callable[..., Any] = mcts.Agent.textbook if textbook else mcts.Agent
    return build(make_policy(**own) if make_policy else None, **settings)


def _search_parameters() -> dict[str, Parameter]:
    parameters = parameters_of(mcts.Agent)
    del parameters["policy"]
    return {**parameters, "textbook": _optional("textbook", "bool")}
