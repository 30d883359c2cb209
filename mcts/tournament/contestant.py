"""One agent in one seat: its budget, its faults, and what it used."""

from __future__ import annotations

import inspect
import reprlib
import time
from typing import Any

from mcts.actions import place_of
from mcts.catalog import AgentSpec, Clock, Forfeit
from mcts.catalog.loading import blamed_on, describe_error
from mcts.game import SIMULTANEOUS, GameError, broken_rule, changes_in_place, choices, seen_by
from mcts.tournament.settings import Settings

RESERVE_SECONDS = 0.05


class Contestant:
    """Kept from game to game, so that engines start, and searches compile, only once."""

    def __init__(self, spec: AgentSpec, settings: Settings, state: Any) -> None:
        self._spec = spec
        self._example = state.copy() if changes_in_place(state) else state
        for seat in range(settings.players):  # the start may hold the very cards that will be played
            self._example = seen_by(self._example, seat, seat)
        own_budget = spec.simulations is not None or spec.seconds is not None
        self._simulations = spec.simulations if own_budget else settings.simulations
        self._seconds = spec.seconds if own_budget else settings.seconds
        self.searches = self.simulations = 0
        self.seconds = 0.0
        self._build(0)

    def _build(self, seed: int) -> None:
        self.player = self._spec.build(seed)
        try:
            with blamed_on(self._spec.text):
                signature = inspect.signature(self.player.search)
                self._keeps_time = "clock" in signature.parameters
                try:
                    signature.bind(self._example, simulations=None, seconds=None)
                except TypeError:
                    raise ValueError(
                        "an agent needs search(self, state, simulations=None, seconds=None)"
                    ) from None
                if hasattr(self.player, "prepare"):
                    self.player.prepare(self._example)
        except BaseException:
            self.close()
            raise

    def new_game(self, seed: int) -> None:
        """Nothing carries over, so a game is the same whichever worker plays it, and whenever."""
        self.searches = self.simulations = 0
        self.seconds = 0.0
        if hasattr(self.player, "reset"):
            self.player.reset(seed)
        else:
            self.close()
            self._build(seed)

    def choose(self, state: Any, view: Any, seat: int, clock: Clock | None) -> tuple[Any, float]:
        """A legal action in `state`, chosen from `view` alone, and the seconds that it took."""
        if not (legal := choices(state, seat)):
            raise broken_rule(state, "A state without rewards must have a legal action.")
        arguments: dict[str, Any] = {"simulations": self._simulations, "seconds": self._seconds}
        if state.player() == SIMULTANEOUS:
            arguments["player"] = seat
        if clock and self._keeps_time:
            arguments["clock"] = clock
        elif clock:
            share = time_for_move(clock.remaining[seat], clock.increment)
            arguments["seconds"] = min(share, self._seconds or share)
        if not self._spec.is_ours and changes_in_place(view):
            view = view.copy()

        began = time.perf_counter()
        try:
            reply = self.player.search(view, **arguments)
        except (Forfeit, GameError):
            raise
        except (Exception, SystemExit) as error:
            if self._spec.is_ours:  # then the game or this package is at fault, and no score would be right
                raise
            raise Forfeit("crash", describe_error(error)) from error
        took = time.perf_counter() - began

        is_result = hasattr(reply, "action") and hasattr(reply, "simulations")
        action = reply.action if is_result else reply
        self.searches += 1
        self.simulations += int(
            reply.simulations if is_result else getattr(self.player, "last_simulations", 0)
        )
        self.seconds += took
        if clock and took > clock.remaining[seat]:
            raise Forfeit("time", f"took {took:.3f} s with {clock.remaining[seat]:.3f} s left")
        if (place := place_of(action, legal)) is None:
            raise Forfeit("illegal", f"played {reprlib.repr(action)}, which is not legal")
        return legal[place], took

    def close(self) -> None:
        if hasattr(self.player, "close"):
            self.player.close()


def time_for_move(remaining: float, increment: float) -> float:
    """For a player that does not manage a clock. The reserve is for a busy machine's delays."""
    usable = max(remaining - RESERVE_SECONDS, remaining / 50)
    return min(usable / 25 + 0.8 * increment, usable / 2)
