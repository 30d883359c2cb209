"""Plays games: the same code in this process, in a worker and on a cluster."""

from __future__ import annotations

import contextlib
import random
import time
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, NamedTuple

from mcts.catalog import Clock, Forfeit, load_game, parse_agent
from mcts.catalog.loading import describe_error
from mcts.game import CHANCE, SIMULTANEOUS, GameError, broken_rule, random_step, seen_by, successor
from mcts.notation import Written, write_step
from mcts.tournament.contestant import Contestant
from mcts.tournament.openings import Opening, start_of_round
from mcts.tournament.record import LARGEST, Record
from mcts.tournament.settings import Pairing, Settings

SPARE_CONTESTANTS = 4  # each may hold a process or a large tree


class Job(NamedTuple):
    """One game to play."""

    pairing: Pairing
    number: int
    opening: Opening | None


class Referee:
    """`state` is the game's start, where it was given as an object and not by name."""

    def __init__(self, settings: Settings, state: Any = None) -> None:
        self.settings = settings
        self.state = load_game(settings.game, settings.position) if state is None else state
        self._specs = {name: parse_agent(text, settings.textbook) for name, text in settings.agents.items()}
        self._has_guests = not all(spec.is_ours for spec in self._specs.values())
        self._contestants: OrderedDict[tuple[str, int], Contestant] = OrderedDict()

    def contestant(self, name: str, copy: int = 0) -> Contestant:
        """An agent with two seats is two players, so that neither learns what the other has seen."""
        if (name, copy) not in self._contestants:
            while len(self._contestants) >= self.settings.players + SPARE_CONTESTANTS:
                self._contestants.popitem(last=False)[1].close()
            self._contestants[name, copy] = Contestant(self._specs[name], self.settings, self.state)
        self._contestants.move_to_end((name, copy))
        return self._contestants[name, copy]

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            while self._contestants:
                stack.callback(self._contestants.popitem()[1].close)

    def play_batch(self, jobs: Sequence[Job], seconds: float) -> list[Record]:
        """Play jobs in order. Stop once `seconds` have passed, so that finished games never wait long."""
        deadline = time.perf_counter() + seconds
        callers_random = random.getstate()
        records = []
        try:
            for job in jobs:
                records.append(self._play(job))
                if time.perf_counter() > deadline:
                    break
        except GameError:
            raise
        except (Exception, SystemExit) as error:
            which = f"Game {job.number + 1} of {' against '.join(job.pairing)}"
            raise GameError(f"{which} could not be played. {describe_error(error)}") from error
        finally:
            random.setstate(callers_random)
        return records

    def _play(self, job: Job) -> Record:
        settings = self.settings
        if self.state.rewards() is not None:
            raise broken_rule(self.state, "Playing a game changed its start: play() or copy() shares data.")
        round_seed = settings.seed_for("round", job.pairing, job.number // len(job.pairing))
        game_seed = settings.seed_for("game", job.pairing, job.number)
        if self._has_guests:  # who may well call `random.choice`
            random.seed(game_seed - 1)
        start = start_of_round(self.state, settings.position, job.opening, settings.random_plies, round_seed)
        names = settings.seats(job.pairing, job.number)
        seats = [self.contestant(name, names[:seat].count(name)) for seat, name in enumerate(names)]
        for seat, contestant in enumerate(seats):
            contestant.new_game(game_seed + seat)

        game = _Game(start.state, seats, settings.clock, dice_seed=round_seed + 1, view_seed=game_seed - 2)
        outcome = game.play_out(settings.max_plies)
        return Record(
            job.pairing,
            job.number,
            names,
            start.position,
            start.seed,
            len(start.moves),
            start.moves + game.moves,
            *outcome,
            searches=[contestant.searches for contestant in seats],
            simulations=[contestant.simulations for contestant in seats],
            seconds=[round(contestant.seconds, 6) for contestant in seats],
        )


class _Outcome(NamedTuple):
    rewards: list[float] | None
    end: str
    loser: int | None = None
    reason: str | None = None


class _Game:
    """One game in progress. The games of a round share `dice_seed`, which cancels some of the luck."""

    def __init__(
        self,
        state: Any,
        seats: list[Contestant],
        clock: tuple[float, float] | None,
        dice_seed: int,
        view_seed: int,
    ) -> None:
        self.state = state
        self.moves: list[Written] = []
        self._seats = seats
        self._clock = Clock((clock[0],) * len(seats), clock[1]) if clock else None
        # Seeding a generator costs as much as a ply, so games without luck or secrets go without.
        self._dice = random.Random(dice_seed) if hasattr(state, "chance_outcomes") else None
        self._views = random.Random(view_seed) if hasattr(state, "determinize") else None
        self._range = getattr(state, "reward_range", None)
        self._asked = 0

    def play_out(self, max_plies: int) -> _Outcome:
        while (rewards := self.state.rewards()) is None:
            if len(self.moves) == max_plies:
                return _Outcome(self._drawn(), "cut", reason=f"still going after {max_plies} plies")
            try:
                step = self._next_step()
            except Forfeit as forfeit:
                return self._forfeited(self._asked, forfeit)
            self.moves.append(write_step(self.state, step))
            self.state = successor(self.state, step)
        return _Outcome(self._checked(rewards), "rules")

    def _next_step(self) -> Any:
        mover = self.state.player()
        if mover == CHANCE and self._dice:
            return random_step(self.state, self._dice)
        if mover == SIMULTANEOUS:
            return tuple(self._ask(seat) for seat in range(len(self._seats)))
        if mover not in range(len(self._seats)):
            rule = (
                f"player() must be below {len(self._seats)}, or CHANCE with chance_outcomes(), not {mover!r}."
            )
            raise broken_rule(self.state, rule)
        return self._ask(int(mover))

    def _ask(self, seat: int) -> Any:
        self._asked = seat
        view = seen_by(self.state, seat, self._views.getrandbits(31)) if self._views else self.state
        action, took = self._seats[seat].choose(self.state, view, seat, self._clock)
        if self._clock:
            remaining = list(self._clock.remaining)
            remaining[seat] += self._clock.increment - took
            self._clock = self._clock._replace(remaining=tuple(remaining))
        return action

    def _forfeited(self, loser: int, forfeit: Forfeit) -> _Outcome:
        seats = range(len(self._seats))
        judges_flags = forfeit.kind == "time" and hasattr(self.state, "can_win")
        if judges_flags and not any(self.state.can_win(seat) for seat in seats if seat != loser):
            return _Outcome(self._drawn(), "time", reason=f"{forfeit.reason}, but the other side cannot win")
        rewards = [float(self._range[seat != loser]) for seat in seats] if self._range else None
        return _Outcome(rewards, forfeit.kind, loser, forfeit.reason)

    def _drawn(self) -> list[float] | None:
        return [sum(self._range) / 2] * len(self._seats) if self._range else None

    def _checked(self, rewards: Sequence[float]) -> list[float]:
        worst, best = self._range or (-LARGEST, LARGEST)
        if len(rewards) != len(self._seats) or not all(worst <= reward <= best for reward in rewards):
            rule = (
                f"rewards() must give {len(self._seats)} numbers from {worst:g} to {best:g}, not {rewards!r}."
            )
            raise broken_rule(self.state, rule)
        return [float(reward) for reward in rewards]
