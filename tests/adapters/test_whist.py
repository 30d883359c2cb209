"""Whist's rules, against a referee that holds its cards in lists, and its secrets."""

import random
from collections import Counter

import pytest

import mcts
from games import Whist
from mcts.game import parse_action

ORDER = ["7", "8", "9", "10", "J", "Q", "K", "A"]


def names(state, cards):
    return [state.format_action(card) for card in range(32) if cards >> card & 1]


def random_games(count):
    rng = random.Random(0)
    for seed in range(count):
        states = [Whist().from_seed(seed)]
        while states[-1].rewards() is None:
            states.append(states[-1].play(rng.choice(list(states[-1].legal_actions()))))
        yield states


def test_the_rules():
    rng = random.Random(1)
    for seed in range(100):
        state = Whist().from_seed(seed)
        hands, tricks, leader = [names(state, hand) for hand in state.hands], [0, 0], 0
        assert len({*hands[0], *hands[1]}) == 22 and len(hands[0]) == 11
        for _ in range(11):
            trick = []
            for seat in (leader, 1 - leader):
                legal = [card for card in hands[seat] if trick and card[-1] == trick[0][-1]] or hands[seat]
                assert state.rewards() is None and state.player() == seat
                assert [state.format_action(card) for card in state.legal_actions()] == legal
                assert state.format_action(state.random_action(rng.getrandbits(62))) in legal
                trick.append(rng.choice(legal))
                hands[seat].remove(trick[-1])
                state = state.play(state.parse_action(trick[-1]))
            strengths = [
                (card[-1] == "S", card[-1] == trick[0][-1], ORDER.index(card[:-1])) for card in trick
            ]
            leader ^= strengths[1] > strengths[0]
            tricks[leader] += 1
        assert list(state.rewards()) == tricks


def test_a_new_deal_keeps_all_that_the_player_knows_and_nothing_else():
    for states in random_games(20):
        for ply, state in enumerate(states):
            for player in range(2):
                dealt = state.determinize(player, ply)
                theirs = dealt.hands[1 - player]
                assert dealt.view(player) == state.view(player)
                assert not theirs & (state.hands[player] | state.played | state.lacks[1 - player])
                assert dealt.determinize(player, 99) == state.determinize(player, 99)
                assert not set(names(state, state.hands[1 - player])) & set(state.view(player).split())


def test_each_unseen_card_is_as_likely_as_another():
    counts = Counter(
        card for seed in range(2100) for card in names(Whist(), Whist().determinize(0, seed).hands[1])
    )
    assert len(counts) == 21 and all(abs(count - 1100) < 100 for count in counts.values())


def test_the_search_does_not_peek():
    for state in next(random_games(1))[:-1:3]:
        twin = state.determinize(state.player(), 5)
        results = [mcts.search(seen, simulations=2000, seed=1) for seen in (state, twin)]
        assert results[0].children == results[1].children


def test_cards_are_read_as_people_write_them():
    ten_of_hearts, ace_of_spades, seven_of_hearts = 11, 7, 8
    state = Whist((1 << ten_of_hearts | 1 << ace_of_spades, 1 << 31), led=seven_of_hearts)
    for text in ("10H", "th", "10 ♥", "10♥\ufe0f", "h10", "♥T"):
        assert parse_action(state, text) == ten_of_hearts
    for text, words in (("AS", "follow suit"), ("AD", "do not hold"), ("1H", "not a card")):
        with pytest.raises(ValueError, match=words):
            parse_action(state, text)
