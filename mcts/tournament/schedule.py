"""Which games to hand out next, and how many at a time."""

from __future__ import annotations

import itertools
import random
from collections import deque
from collections.abc import Sequence

from mcts.tournament.openings import Opening
from mcts.tournament.referee import Job
from mcts.tournament.settings import Pairing
from mcts.tournament.tally import Tally

LARGEST_BATCH = 1024


class Schedule:
    """Pairings take turns, so that standings mean something early. Quick games go out in batches."""

    def __init__(self, tally: Tally, book: Sequence[Opening]) -> None:
        self._settings = tally.settings
        self._book = list(book)
        random.Random(self._settings.seed_for("book")).shuffle(self._book)
        self._turns = deque((pairing, tally.missing(pairing)) for pairing in tally.pairings)
        self._sizes = dict.fromkeys(tally.pairings, 1)
        self._handed_back: deque[Job] = deque()

    def take(self) -> list[Job]:
        """The next batch, all of one pairing; empty when no game is left to hand out."""
        if self._handed_back:
            pairing = self._handed_back[0].pairing
            same = itertools.takewhile(lambda job: job.pairing == pairing, self._handed_back)
            return [self._handed_back.popleft() for _ in list(itertools.islice(same, self._sizes[pairing]))]
        while self._turns:
            pairing, missing = self._turns[0]
            if numbers := list(itertools.islice(missing, self._sizes[pairing])):
                self._turns.rotate(-1)
                return [Job(pairing, number, self._opening(pairing, number)) for number in numbers]
            self._turns.popleft()
        return []

    def settle(self, batch: list[Job], played: int, was_quick: bool) -> None:
        """Take back the games for which a worker had no time, and fit the next batch to that."""
        self._handed_back.extend(batch[played:])
        pairing = batch[0].pairing
        if played < len(batch):
            self._sizes[pairing] = max(1, played // 2)
        elif was_quick:
            self._sizes[pairing] = min(LARGEST_BATCH, max(self._sizes[pairing], 2 * played))

    def _opening(self, pairing: Pairing, number: int) -> Opening | None:
        """Each pairing goes through the whole shuffled book before it repeats, from a place of its own."""
        if not self._book:
            return None
        return self._book[
            (self._settings.seed_for("book", pairing) + number // len(pairing)) % len(self._book)
        ]
