"""An agent's settings, and what they come to for a given game."""

import math
import os
from collections.abc import Callable
from operator import methodcaller
from typing import Any, NamedTuple

from mcts import game, shortest
from mcts.conformance import check_interface, has_method, workspace_of
from mcts.core.plan import FINAL_RULES, Plan
from mcts.core.policy import check_policy
from mcts.core.rules import Rules
from mcts.native.marker import is_compiled
from mcts.policies import EXP3IX, PUCT, UCT

MOST_THREADS = 1024
MOST_MEMORY_MB = 1 << 20
MOST_PLAYOUT_PLIES = 10_000_000
MOST_BATCH = 4096

_DEFAULT_POLICY = UCT(cp=0.3)
_POLICY_FOR_SEVERAL_TREES = UCT(cp=0.2)  # the trees differ, which is exploration too
_POLICY_WITH_RAVE = UCT(cp=0.0)
_POLICY_WITH_PRIORS = PUCT(c=1.0)
_JOINT_POLICY = EXP3IX()
_WIDENS_UNASKED_ABOVE = 512


class Settings(NamedTuple):
    """As `Agent` takes them. None leaves a setting to the game's `search_defaults`, and then to us."""

    policy: Any = None
    threads: int = 1
    memory_mb: float = 512
    playout_limit: int | None = None
    proofs: bool | None = None
    transpositions: bool | None = None
    reuse: bool | None = None
    decisive: bool | None = None
    rave: bool | None = None
    minimax: float | None = None
    early_stop: bool | None = None
    widening: bool | None = None
    best_line: bool | None = None
    knowledge: bool | None = None
    final: str | None = None
    noise: float = 0.0
    temperature: float = 0.0
    evaluate: Callable[[Any], Any] | None = None
    priors: Callable[[Any], Any] | None = None
    batch: Callable[[list[Any]], Any] | None = None
    batch_size: int = 16


TEXTBOOK: dict[str, Any] = dict.fromkeys(
    (
        "proofs",
        "transpositions",
        "reuse",
        "decisive",
        "rave",
        "early_stop",
        "widening",
        "best_line",
        "knowledge",
    ),
    False,
) | {"minimax": 0.0, "final": "visits"}

_RANGES = {
    "threads": (int, 1, MOST_THREADS),
    "memory_mb": (float, 0.05, MOST_MEMORY_MB),
    "playout_limit": (int, 0, MOST_PLAYOUT_PLIES),
    "minimax": (float, 0, 1),
    "noise": (float, 0, 1),
    "temperature": (float, 0, 1000),
    "batch_size": (int, 1, MOST_BATCH),
}


def check_number(name: str, value: Any, kind: type, least: float, most: float) -> None:
    """Raise ValueError unless `value` is a number in range; a whole one if `kind` is int."""
    try:
        fits = least <= value <= most and (kind is float or value == math.floor(value))
    except TypeError:
        fits = False
    if not fits:
        whole = "whole " if kind is int else ""
        raise ValueError(f"{name} must be a {whole}number from {least:,} to {most:,}, not {value!r}")


def check_settings(settings: Settings) -> None:
    """Raise ValueError for a setting that no game could use."""
    for name, value in zip(Settings._fields, settings, strict=True):
        if value is Settings._field_defaults[name]:
            continue
        if name in _RANGES:
            check_number(name, value, *_RANGES[name])
        elif name == "policy":
            check_policy(value)
        elif name == "final":
            if value not in FINAL_RULES:
                raise ValueError(f"final must be one of {', '.join(FINAL_RULES)}, not {value!r}")
        elif name in ("evaluate", "priors", "batch"):
            if not callable(value):
                raise ValueError(f"{name} must be a function, not {value!r}")
        elif value not in (True, False):
            raise ValueError(f"{name} must be True or False, not {value!r}")


def make_plan(given: Settings, state: Any) -> Plan:
    """Decide how this game is searched."""
    check_interface(state)
    s = _with_games_defaults(given, state)
    players = int(game.player_count(state))
    limits = getattr(state, "reward_range", None)
    hidden, has_chance = has_method(state, "determinize"), has_method(state, "chance_outcomes")
    has_joint_moves = has_method(state, "play_joint")
    compiled = is_compiled(state) and not s.batch
    compiled = compiled and all(hook is None or is_compiled(hook) for hook in (s.evaluate, s.priors))

    def hook(name: str, wanted: bool | None) -> Any:
        if wanted is False or not has_method(state, name):
            return None
        return getattr(type(state), name) if compiled else _CALLERS[name]

    evaluate = None if s.batch else s.evaluate or hook("evaluate", s.knowledge)
    priors = None if s.batch else s.priors or hook("priors", s.knowledge)
    plays_out = not (evaluate or s.batch)
    proofs = s.proofs is not False and not hidden
    reuse = s.reuse is not False and not hidden
    rave = bool(s.rave) and plays_out
    sees_wins = has_method(state, "winning_action") and s.decisive is not False and limits is not None
    key = hook("information_key" if hidden else "key", s.transpositions)
    rules = Rules(
        players=players,
        takes_turns=has_method(state, "legal_actions"),
        has_chance=has_chance,
        has_joint_moves=has_joint_moves,
        in_place=game.changes_in_place(state),
        hidden=hidden,
        picks_at_random=has_method(state, "random_action"),
        decisive=sees_wins and plays_out,
        foresees_wins=sees_wins,
        records_movers=rave,
        key=key,
        redeals=hidden and key is None and (has_chance or not getattr(state, "public_actions", False)),
        evaluate=evaluate,
        priors=priors,
        workspace=workspace_of(state) if compiled and (evaluate or priors) else None,
    )
    is_puzzle = players == 1 and not (has_chance or hidden or has_joint_moves or s.batch)
    is_duel = players == 2 and limits is not None and not (has_chance or has_joint_moves or hidden)
    policy = s.policy
    threads = min(int(s.threads), os.cpu_count() or 1) if compiled else 1
    if policy is None:
        usual = _POLICY_FOR_SEVERAL_TREES if threads > 1 and plays_out and not hidden else _DEFAULT_POLICY
        policy = _POLICY_WITH_PRIORS if priors or s.batch else _POLICY_WITH_RAVE if rave else usual
    joint_policy = _JOINT_POLICY if given.policy is None else given.policy
    final = s.final or ("bound" if plays_out and not hidden else "visits")
    explores = s.noise or s.temperature  # self-play learns from the visits, which an early stop would skew
    return Plan(
        game=type(state),
        rules=rules,
        compiled=compiled,
        policy_classes=(type(policy), type(joint_policy)),
        policy=policy,
        joint_policy=joint_policy if has_joint_moves else None,
        reward_range=None if limits is None else (float(limits[0]), float(limits[1])),
        threads=threads,
        memory=int(s.memory_mb * 2**20 * (1 - shortest.MEMORY_SHARE * proofs)),
        playout_limit=2000 if s.playout_limit is None else int(s.playout_limit),
        proofs=proofs,
        reuse=reuse,
        minimax=float(s.minimax or 0) if is_duel and evaluate else 0.0,
        early_stop=not explores if s.early_stop is None else s.early_stop,
        widens_above={None: _WIDENS_UNASKED_ABOVE, True: 0, False: game.MOST_MOVES}[s.widening],
        best_line=is_puzzle and (not explores if s.best_line is None else s.best_line),
        final=final,
        noise=s.noise,
        temperature=s.temperature,
        batch=s.batch,
        lanes=int(s.batch_size) if s.batch else 1,
    )


_CALLERS = {name: methodcaller(name) for name in ("key", "information_key", "evaluate", "priors")}


def _with_games_defaults(given: Settings, state: Any) -> Settings:
    defaults = getattr(state, "search_defaults", None) if given.knowledge is not False else None
    if not defaults:
        return given
    if unknown := [name for name in defaults if Settings._field_defaults.get(name, 0) is not None]:
        raise game.broken_rule(state, f"search_defaults cannot set `{unknown[0]}`.")
    settings = given._replace(
        **{name: value for name, value in defaults.items() if getattr(given, name) is None}
    )
    check_settings(settings)
    return settings
