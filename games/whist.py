"""Whist for two, with a short pack: eleven cards each from 32, and the other ten unseen.

Follow suit if you can. The highest spade takes the trick, or else the highest card of the suit led, and its
taker leads next. An action is a card, `8 * suit + rank`, and a set of cards has that bit for each.
"""

from collections.abc import Iterator
from typing import NamedTuple

import mcts
from mcts.diagram import Cell, Diagram

RANKS, SUITS, SYMBOLS = ("7", "8", "9", "10", "J", "Q", "K", "A"), "SHCD", "♠♥♣♦"
PACK, TRUMPS, TRICKS, NO_CARD = 0xFFFFFFFF, 0xFF, 11, -1
HIGH_TO_LOW = [8 * suit + rank for suit in range(4) for rank in reversed(range(8))]
SPELLINGS = str.maketrans({"T": "10", "\ufe0f": ""} | dict(zip(SYMBOLS, SUITS, strict=True)))


def suit_of(card: int) -> int:
    """All the cards of this card's suit."""
    return 0xFF << (card & 24)


def pick(cards: int, count: int, seed: int) -> int:
    """`count` of `cards`, each choice of them equally likely."""
    hand = 0
    for _ in range(count):
        seed = mcts.mix(seed)
        left = cards & ~hand
        hand |= 1 << mcts.nth_bit(left, (seed & 0xFFFFFFFF) * mcts.bit_count(left) >> 32)
    return hand


def deal(seed: int) -> tuple[int, int]:
    first = pick(PACK, TRICKS, 2 * seed)
    return first, pick(PACK & ~first, TRICKS, 2 * seed + 1)


class _WhistFields(NamedTuple):
    hands: tuple[int, int] = deal(0)
    turn: int = 0
    led: int = NO_CARD
    tricks: tuple[int, int] = (0, 0)
    played: int = 0
    lacks: tuple[int, int] = (0, 0)
    """The suits that each player has failed to follow, and so is known not to hold."""


@mcts.compiled
class Whist(_WhistFields):
    """Each player's reward is the number of tricks taken."""

    __slots__ = ()
    reward_range = (0.0, float(TRICKS))
    reward_name = "tricks"
    seat_names = ("South", "North")
    public_actions = True

    def player(self) -> int:
        return self.turn

    def playable(self) -> int:
        hand = self.hands[self.turn]
        following = 0 if self.led == NO_CARD else hand & suit_of(self.led)
        return following if following else hand

    def legal_actions(self) -> Iterator[int]:
        cards = self.playable()
        while cards:
            yield mcts.lowest_bit(cards)
            cards &= cards - 1

    def play(self, action: int) -> "Whist":
        card, mover, led = 1 << action, self.turn, self.led
        hands, played = mcts.with_item(self.hands, mover, self.hands[mover] & ~card), self.played | card
        if led == NO_CARD:
            return Whist(hands, 1 - mover, action, self.tricks, played, self.lacks)
        follows = card & suit_of(led) != 0
        wins = action > led if follows else card & TRUMPS != 0
        taker = mover if wins else 1 - mover
        tricks = mcts.with_item(self.tricks, taker, self.tricks[taker] + 1)
        lacks = mcts.with_item(self.lacks, mover, self.lacks[mover] | (0 if follows else suit_of(led)))
        return Whist(hands, taker, NO_CARD, tricks, played, lacks)

    def rewards(self) -> tuple[float, float] | None:
        if self.hands[0] | self.hands[1]:
            return None
        return float(self.tricks[0]), float(self.tricks[1])

    def determinize(self, player: int, seed: int) -> "Whist":
        """The other hand is dealt from the cards that `player` has not seen. Only its size is read."""
        other = 1 - player
        possible = PACK & ~(self.hands[player] | self.played | self.lacks[other])
        hand = pick(possible, mcts.bit_count(self.hands[other]), seed)
        return self._replace(hands=mcts.with_item(self.hands, other, hand))

    def information_key(self) -> int:
        key = mcts.mix(mcts.mix(2 * self.lacks[0] + self.turn) ^ self.lacks[1])
        for known in (self.hands[self.turn], self.led + 1, self.tricks[0], self.played):
            key = mcts.mix(key ^ known)
        return key

    def random_action(self, draw: int) -> int:
        return mcts.nth_bit(self.playable(), (draw >> 30) * mcts.bit_count(self.playable()) >> 32)

    def from_seed(self, seed: int) -> "Whist":
        return Whist(deal(seed))

    def format_action(self, action: int) -> str:
        return RANKS[action % 8] + SUITS[action // 8]

    def parse_action(self, text: str) -> int:
        name = "".join(text.upper().split()).translate(SPELLINGS)
        cards = [card for card in range(32) if name in (self.format_action(card), suit_first(card))]
        if not cards:
            raise ValueError(f"{text} is not a card; write its rank and suit, as QS or 10H")
        if not self.hands[self.turn] >> cards[0] & 1:
            raise ValueError(f"you do not hold {self.format_action(cards[0])}")
        if not self.playable() >> cards[0] & 1:
            choices = " ".join(map(self.format_action, self.legal_actions()))
            raise ValueError(f"you must follow suit, with one of {choices}")
        return cards[0]

    def diagram(self, viewer: int = 0) -> Diagram:
        def line(title: str, cards: int) -> list[Cell]:
            return [Cell(f"{title:<7}"), *(cell(card) for card in HIGH_TO_LOW if cards >> card & 1)]

        def cell(card: int) -> Cell:
            symbol, is_red = RANKS[card % 8] + SYMBOLS[card // 8], card // 8 % 2
            return Cell(self.format_action(card), None, symbol, "danger" if is_red else None)

        other, table = 1 - viewer, 0 if self.led == NO_CARD else 1 << self.led
        score = ", ".join(f"{name} {count}" for name, count in zip(self.seat_names, self.tricks, strict=True))
        backs = [Cell("#", other, "▒")] * mcts.bit_count(self.hands[other])
        notes: list[str | list[Cell]] = [f"Spades are trumps. Tricks: {score}"]
        notes += [line("Played", self.played & ~table), "", line(self.seat_names[other], 0) + backs]
        return Diagram(notes=[*notes, line("Led", table), line(self.seat_names[viewer], self.hands[viewer])])

    def view(self, player: int) -> str:
        return str(self.diagram(player))

    def __str__(self) -> str:
        return self.view(self.turn)


def suit_first(card: int) -> str:
    return SUITS[card // 8] + RANKS[card % 8]
