"""Running totals of a tournament. Games are not kept, so a million of them take little memory."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from mcts.tournament.record import Record
from mcts.tournament.settings import Pairing, Settings

STALE_GAMES = 1000  # an SPRT gives up after this many repeats in a row


@dataclass
class AgentTotals:
    """One agent's games."""

    results: Counter[float] = field(default_factory=Counter)  # by score: 1, 0.5 or 0
    searches: int = 0
    simulations: float = 0
    seconds: float = 0.0
    rewarded: int = 0
    reward: float = 0.0
    forfeits: Counter[str] = field(default_factory=Counter)
    first_reason: str | None = None


@dataclass
class PairingTotals:
    """One pairing's games. Scores compare its agents two at a time, as `itertools.combinations` does."""

    counted: int = 0
    waiting: dict[int, Record] = field(default_factory=dict)
    fingerprints: set[int] = field(default_factory=set)
    last_new: int = 0
    round: list[dict[str, float | None]] = field(default_factory=list)  # each game's value to each agent
    scores: list[tuple[float, ...]] = field(default_factory=list)  # of the unfinished round's games
    games: Counter[tuple[float, ...]] = field(default_factory=Counter)
    rounds: Counter[tuple[float, ...]] = field(default_factory=Counter)


class Tally:
    """Counts each pairing's games in their own order, however they arrive.

    So quick games are not over-represented in an unfinished run, and an SPRT stops at the same game on any
    number of workers.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.agents = {name: AgentTotals() for name in settings.agents}
        self.pairings = {pairing: PairingTotals() for pairing in settings.pairings()}
        self.stored = 0
        self.cut = 0
        self.verdict: str | None = None  # "H0", "H1" or "stale"

    def missing(self, pairing: Pairing) -> Iterator[int]:
        """The numbers of the games that are yet to be played."""
        totals = self.pairings[pairing]
        stored = set(totals.waiting)
        return (number for number in range(totals.counted, self.settings.games) if number not in stored)

    def add(self, record: Record) -> None:
        """Raises ValueError for a game that is not of this tournament, or that it already has."""
        totals = self.pairings.get(record.pairing)
        if totals is None or record.number >= self.settings.games:
            raise ValueError("it is not one of this tournament's games")
        if record.number < totals.counted or record.number in totals.waiting:
            raise ValueError("it is a game that was stored before")
        if record.seats != self.settings.seats(record.pairing, record.number):
            raise ValueError("its seats are not those of the schedule")
        self.stored += 1
        # Only the moves' hash is needed from here on, and a gap in the file could keep many games waiting.
        totals.waiting[record.number] = record._replace(moves=[str(hash(str(record.moves)))])
        while totals.counted in totals.waiting and not self.verdict:
            self._count(totals, totals.waiting.pop(totals.counted))

    def weight(self, pairing: Pairing) -> float:
        """A round's worth as evidence: all games set the proportions, only distinct ones the sample size."""
        totals = self.pairings[pairing]
        return (
            1.0
            if self.settings.trust_repeats or not totals.counted
            else len(totals.fingerprints) / totals.counted
        )

    def sprt_counts(self) -> list[int]:
        """Rounds from all lost to all won, for the agent that was named first."""
        ((pairing, totals),) = self.pairings.items()
        steps = 2 if self.settings.players == 1 else 4
        counts = [totals.rounds[cell / steps,] for cell in range(steps + 1)]
        return counts if pairing[0] == next(iter(self.agents)) else counts[::-1]

    def llr(self) -> float:
        """The SPRT's log-likelihood ratio."""
        assert self.settings.sprt
        return self.settings.sprt.llr(self.sprt_counts()) * self.weight(next(iter(self.pairings)))

    def _count(self, totals: PairingTotals, record: Record) -> None:
        totals.counted += 1
        fingerprint = hash((*record.seats, record.position, record.seed, *record.moves))
        if fingerprint not in totals.fingerprints:
            totals.fingerprints.add(fingerprint)
            totals.last_new = totals.counted
        self.cut += record.end == "cut"
        self._count_usage(record)

        totals.round.append(_values(record))
        ends_round = len(totals.round) == len(record.pairing)
        if self.settings.players > 1:
            self._count_result(totals, record.pairing, totals.round[-1])
        elif ends_round:  # each has played the same puzzle alone
            self._count_result(totals, record.pairing, totals.round[0] | totals.round[1])
        if ends_round:
            totals.rounds[
                tuple(sum(column) / len(column) for column in zip(*totals.scores, strict=True))
            ] += 1
            totals.round, totals.scores = [], []
            self._test(totals)

    def _count_usage(self, record: Record) -> None:
        for seat, name in enumerate(record.seats):
            agent = self.agents[name]
            agent.searches += record.searches[seat]
            agent.simulations += record.simulations[seat]
            agent.seconds += record.seconds[seat]
            if record.rewards:
                agent.rewarded += 1
                agent.reward += record.rewards[seat]
            if seat == record.loser:
                agent.forfeits[record.end] += 1
                agent.first_reason = agent.first_reason or record.reason

    def _count_result(self, totals: PairingTotals, pairing: Pairing, values: dict[str, float | None]) -> None:
        worst = dict.fromkeys(pairing, 1.0)  # an agent wins by beating all the others
        scores = []
        for first, second in itertools.combinations(pairing, 2):
            scores.append(score := _score(values[first], values[second]))
            worst[first], worst[second] = min(worst[first], score), min(worst[second], 1 - score)
        for name, score in worst.items():
            self.agents[name].results[score] += 1
        totals.scores.append(tuple(scores))
        totals.games[tuple(scores)] += 1

    def _test(self, totals: PairingTotals) -> None:
        pairs = totals.counted // 2
        # Looks thin out to one for each 0.5% of growth: a look costs more than a quick game.
        if self.settings.sprt and pairs % (1 + pairs // 200) == 0:
            self.verdict = self.settings.sprt.verdict(self.llr())
            stale = totals.counted - totals.last_new >= STALE_GAMES and not self.settings.trust_repeats
            self.verdict = self.verdict or ("stale" if stale else None)


def _values(record: Record) -> dict[str, float | None]:
    """The mean reward of each agent's seats; None where the game has none to give."""
    values: dict[str, float | None] = dict.fromkeys(record.seats)
    if record.rewards:
        for name in values:
            own = [reward for seat, reward in zip(record.seats, record.rewards, strict=True) if seat == name]
            values[name] = sum(own) / len(own)
    if record.loser is not None:
        values[record.seats[record.loser]] = -math.inf
    return values


def _score(first: float | None, second: float | None) -> float:
    if first is None or second is None:
        return 0.0 if first == -math.inf else 1.0 if second == -math.inf else 0.5
    return 0.5 if math.isclose(first, second, rel_tol=1e-14) else float(first > second)
