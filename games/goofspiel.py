"""Goofspiel. Each round a prize is turned up, and both players bid one card of their hand for it at once.

The higher card takes the prize; on a tie nobody does. Most points wins.
"""

from collections.abc import Iterator
from typing import NamedTuple

import mcts
from mcts.diagram import Cell, Diagram

MOST_CARDS = 20  # a key holds three sets of them


class _GoofspielFields(NamedTuple):
    cards: int = 13
    shuffled: bool = True
    seed: int = 0
    spent: tuple[int, int] = (0, 0)  # bit c is card c, here and in `gone`
    gone: int = 0
    drawn: int = 0
    points: tuple[int, int] = (0, 0)
    discarded: int = 0
    last_round: tuple[int, int, int] = (0, 0, 0)  # the prize and the two bids


@mcts.compiled
class Goofspiel(_GoofspielFields):
    """The prizes, and each hand, are the cards 1 to `cards`.

    Unless `shuffled`, prizes come highest first. `seed` picks the first prize of a shuffled deck, so that
    a game starts with a choice; the others are chance moves.
    """

    __slots__ = ()
    reward_range = (0.0, 1.0)
    settings = ("cards", "shuffled", "seed")

    def prize(self) -> int:
        """The card that is bid for, or 0 if it is still to be drawn."""
        if not self.shuffled:
            return self.cards - mcts.bit_count(self.gone)
        return self.drawn if self.gone else 1 + (mcts.mix(self.seed) >> 32 & 0xFFFF) % self.cards

    def player(self) -> int:
        return mcts.SIMULTANEOUS if self.prize() else mcts.CHANCE

    def chance_outcomes(self) -> Iterator[tuple[int, float]]:
        probability = 1 / (self.cards - mcts.bit_count(self.gone))
        for card in range(1, self.cards + 1):
            if not self.gone >> card & 1:
                yield card, probability

    def play(self, action: int) -> "Goofspiel":
        return self._replace(drawn=action)

    def legal_actions_for(self, player: int) -> Iterator[int]:
        hand = (2 << self.cards) - 2 - self.spent[player]
        while hand:
            yield mcts.lowest_bit(hand)
            hand &= hand - 1

    def play_joint(self, actions: tuple[int, int]) -> "Goofspiel":
        first, second = actions
        prize = self.prize()
        return self._replace(
            spent=(self.spent[0] | 1 << first, self.spent[1] | 1 << second),
            gone=self.gone | 1 << prize,
            drawn=0,
            points=(self.points[0] + prize * (first > second), self.points[1] + prize * (second > first)),
            discarded=self.discarded + prize * (first == second),
            last_round=(prize, first, second),
        )

    def rewards(self) -> tuple[float, float] | None:
        """The game ends as soon as the prizes that are left cannot change its result."""
        if not 1 <= self.cards <= MOST_CARDS:
            raise ValueError("Goofspiel takes 1 to 20 cards")
        lead = self.points[0] - self.points[1]
        left = self.cards * (self.cards + 1) // 2 - self.points[0] - self.points[1] - self.discarded
        if left and abs(lead) <= left:
            return None
        won = 0.5 + 0.5 * (lead > 0) - 0.5 * (lead < 0)
        return won, 1 - won

    def key(self) -> int:
        sets = self.spent[0] | self.spent[1] << MOST_CARDS | self.gone << 2 * MOST_CARDS
        lead = self.points[0] - self.points[1]
        return mcts.mix(sets) ^ (((lead + 256) * 32 + self.prize()) * 32 + self.cards) * 2 + self.shuffled

    def from_seed(self, seed: int) -> "Goofspiel":
        return Goofspiel(self.cards, self.shuffled, seed % 2**62)

    def format_action(self, action: int) -> str:
        return str(action)

    def parse_action(self, text: str) -> int:
        cards = {str(card): card for card in range(1, self.cards + 1)}
        if (card := cards.get(text.strip().lstrip("0"))) is None:
            raise ValueError(f"{text} is not a card; bid a number from 1 to {self.cards}")
        if (self.spent[0] & self.spent[1]) >> card & 1 and self.prize():
            raise ValueError(f"the {card} has been played")
        return card

    def diagram(self, viewer: int = 0) -> Diagram:
        def row(label: str, used: int, owner: int | None = None) -> list[Cell]:
            texts = ("." if used >> card & 1 else str(card) for card in range(1, self.cards + 1))
            return [Cell(label.ljust(8)), *(Cell(t.rjust(2), None if t == "." else owner) for t in texts)]

        prize = self.prize() if self.rewards() is None else 0
        notes: list[str | list[Cell]] = [row("Prizes", self.gone | 1 << prize)]
        notes += [row(f"Player {seat + 1}", self.spent[seat], seat) for seat in (0, 1)]
        if self.gone:
            last, first, second = self.last_round
            taker = "nobody" if first == second else f"Player {1 + (second > first)}"
            notes.append(f"{first} against {second}: {taker} takes the {last}")
        notes.append(f"Points {self.points[0]} to {self.points[1]}" + f"; bid for the {prize}" * bool(prize))
        return Diagram(notes=notes)

    def __str__(self) -> str:
        return str(self.diagram())
