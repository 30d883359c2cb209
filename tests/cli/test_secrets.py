"""A seat is shown, and an agent is given, only what it may know."""

import re

import pytest

from mcts.catalog import load_game

EVERYTHING = ["why", "hint", "why", "moves", "help"]


def without_timings(output):

    return re.sub(r"─* [\d,]+ simulations? in .*|The game is .*", "", output)


@pytest.mark.parametrize("seed", "012")
def test_neither_the_deal_nor_a_face_down_move_is_shown(run, seed):
    output = run(
        "play", "own.py:Guess", "--simulations", "50", "--seed", seed, "--no-review", typed=["why", "red"]
    )
    assert "Player 2 has moved" in output
    assert not re.search("ruby|jade", output)


def test_the_hint_and_the_review_do_not_know_the_secret(run):
    # Red is right here, but a seat that cannot know it does better to pass.
    output = run("play", "own.py:Guess", "--moves", "ruby ruby-ace", typed=[*EVERYTHING, "red"])
    assert "Hint: pass" in output
    assert "You win" in output
    assert re.search(r"1 +red +\S+ +pass", output)
    assert "ruby" not in output


def test_a_game_without_a_view_is_shown_the_same_whatever_is_hidden(run):
    ruby, jade = (
        run("play", "own.py:BlindGuess", "--moves", f"{secret} {secret}-ace") for secret in ("ruby", "jade")
    )
    assert without_timings(ruby) == without_timings(jade)
    assert "dealt at random" in ruby


def test_a_users_agent_cannot_peek(run):
    def wins(seed):
        return "Player 1 wins" in run(
            "play", "own.py:Guess", "--watch", "--agent", "own.py:Peeker", "--seed", seed
        )

    assert 3 < sum(wins(str(seed)) for seed in range(24)) < 21


def test_analyse_says_the_same_whatever_is_hidden(run):
    ruby, jade = (
        run(
            "analyse",
            "own.py:Guess",
            "--moves",
            f"{secret} {secret}-two",
            "--simulations",
            "300",
            "--seed",
            "1",
        )
        for secret in ("ruby", "jade")
    )
    assert without_timings(ruby) == without_timings(jade)


def test_the_agents_choice_does_not_depend_on_the_humans_and_is_not_shown_first(run):
    replies = set()
    for side in ("heads", "tails"):
        output = run(
            "play", "own.py:Pennies", "--second", "--simulations", "99", "--seed", "5", typed=["why", side]
        )
        before, _, after = output.rpartition("Your move")
        assert not re.search("heads|tails", before)
        replies.add(re.search(r"Player 1 plays (\w+)", after)[1])
    assert len(replies) == 1


def test_no_live_panel_shows_a_hidden_hand(terminal):
    game = terminal("play", "own.py:Guess", "--seconds", "0.4", "--no-review")
    game.answer("Your move", "pass")
    assert game.finish() == 0
    assert "Player 2 is thinking" in game.output
    assert not re.search("ruby|jade|visits", game.output)


def test_two_humans_do_not_see_each_others_hands(terminal):
    game = terminal("play", "own.py:Guess", "--humans", "2", "--moves", "ruby")
    game.answer("Pass the keyboard to Player 2", "")
    game.answer("Your move", "ruby-ace")
    assert "You hold ruby" in game.text
    game.wait_for("Pass the keyboard to Player 1")
    assert "ruby" not in game.text
    game.process.send("\r")
    game.wait_for("Your move")
    game.process.send("\x1b[Ax\r")  # the up arrow must not bring back the other's move
    game.wait_for("not a legal move")
    assert "ruby" not in game.text


def test_two_humans_do_not_see_each_others_choice(terminal):
    game = terminal("play", "own.py:Pennies", "--humans", "2", "--no-review")
    game.answer("Your move, Player 1", "heads")
    game.wait_for("Your move, Player 2")
    assert "heads" not in game.output
    game.process.send("tails\r")
    assert game.finish() == 0
    assert "Player 2 wins" in game.text


@pytest.mark.parametrize("seed", [1, 2])
def test_in_whist_no_card_is_named_before_the_agent_plays_it(run, seed):
    state = load_game("whist").from_seed(seed)
    hidden = {state.format_action(card) for card in range(32) if state.hands[1] >> card & 1}
    lead = state.format_action(next(iter(state.legal_actions())))
    arguments = ("--simulations", "200", "--seed", str(seed))
    output = run("play", "whist", *arguments, typed=["moves", lead, "why", "moves"])
    played = set(re.findall(r"North plays (\w+)", output))
    assert played and hidden & set(output.split()) == played
