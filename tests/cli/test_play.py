"""`mcts play` with its input piped in."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import mcts
from mcts.catalog import load_game
from mcts.cli.history import History
from mcts.cli.play.levels import LEVELS

FIRST = ("--agent", "own.py:First", "--no-review")
TWO = ("--humans", "2", "--no-review")


def endings(output):
    return re.findall("You win|You lose|Draw", output)


@pytest.mark.parametrize(
    ("arguments", "typed", "ending"),
    [
        (["own.py:Nim", *FIRST], ["1", "3"], "You win"),
        (["own.py:Nim", "--simulations", "500"], ["2"], "You lose"),
        (["own.py:Nim", "--second", "--simulations", "500"], ["1"], "You lose"),
        (["own.py:Nim", *FIRST], ["resign"], "You lose"),
        (["own.py:ThreeNim", "--seat", "3", *FIRST], ["3"], "You win"),
        (["tictactoe", "--moves", "b2 a1 a2 c2 b1 b3 c1 a3", "--simulations", "50"], [" C3 "], "Draw"),
        (["own.py:Words"], ["resign"], "You win"),
        (["own.py:Words"], ["q"], "You lose"),
    ],
)
def test_a_game_ends_with_just_one_verdict(run, arguments, typed, ending):
    output = run("play", *arguments, typed=typed)
    assert output.count("Your move") == len(typed)
    assert endings(output) == [ending]
    assert output.isascii()
    assert "\x1b" not in output


@pytest.mark.parametrize("wrong", ["abc", "", "a4", "[/bold]", "undo now"])
def test_a_wrong_move_is_answered_and_the_same_player_is_asked_again(run, wrong):
    lines = run("play", "tictactoe", *TWO, typed=[wrong]).splitlines()
    asked, reason, again = lines[-3:]
    assert asked.startswith("Your move, X") and again.startswith("Your move, X")
    assert 10 < len(reason) < 100


def test_a_full_column_is_refused_and_the_turn_is_not_lost(run):
    output = run("play", "connect4", *TWO, typed=[*"4444444", "5"])
    assert "full" in output
    assert re.findall(r"Your move, (\w+)", output)[-3:] == ["Red", "Red", "Yellow"]


@pytest.mark.parametrize(
    ("fen", "vague", "reason", "exact", "played"),
    [
        ("8/4P1k1/8/8/8/8/8/4K3 w - - 0 1", "e8", "add the piece", "e7e8n", "e8=N"),
        ("8/4P1k1/8/8/8/8/8/4K3 w - - 0 1", "e7e8", "add the piece", "e8q", "e8=Q"),
        ("4k3/8/8/8/8/8/8/1N2KN2 w - - 0 1", "Nd2", "ambiguous", "Nbd2", "Nbd2"),
        ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1", "0000", "pass the turn", "0-0", "O-O"),
        ("startpos", "e5", "not legal", "  nf3 ", "Nf3"),
    ],
)
def test_chess_moves_as_people_type_them(run, fen, vague, reason, exact, played):
    output = run("play", "chess", "--position", fen, *TWO, typed=[vague, exact])
    assert reason in output
    assert f"White plays {played}" in output


def test_the_humans_side_is_at_the_bottom(run):
    assert "1 R N B Q K B N R\n  a b c" in run("play", "chess", *FIRST)
    assert "8 r n b k q b n r\n  h g f" in run("play", "chess", "--second", *FIRST)


def test_undo_takes_back_the_move_and_the_reply(run):
    output = run("play", "own.py:Nim:stones=9", *FIRST, typed=["undo", "3", "2", "undo", "undo"])
    assert "no move to take back" in output
    assert re.findall(r"stones=(\d)", output) == ["9", "5", "2", "5", "9"]


def test_undo_does_not_roll_the_dice_again(run):
    output = run("play", "pig", *TWO, "--seed", "3", typed=["roll", "undo"] * 8)
    rolls = re.findall("Chance: (.*)", output)
    assert len(rolls) == 8 and len(set(rolls)) == 1


def test_hint_why_moves_and_help(run):
    output = run("play", "own.py:Nim", *FIRST, typed=["why", "HINT", "why", "moves", "help", "hnit"])
    assert "no search to explain" in output
    assert "Hint: 1 (proven win" in output
    assert "The hint chose 1" in output
    assert re.search(r"^1 +2 +3 *$", output, re.MULTILINE)
    assert "give up the game" in output
    assert "Did you mean hint?" in output


def test_why_explains_the_agents_last_move(run):
    output = run("play", "own.py:Nim:stones=7", "--second", "--simulations", "2000", typed=["why"])
    assert "Player 1 chose 3: proven win" in output


def test_the_review_names_the_losing_move_and_a_better_one(run):
    # After b2, only a corner holds the draw; the later moves were lost anyway.
    output = run(
        "play", "tictactoe", "--second", "--moves", "b2", "--simulations", "5000", typed=["a2", "resign"]
    )
    assert re.search(r"1 +a2 +loss in \d plies +[ac][13] +draw", output)


def test_the_review_finds_no_fault_in_perfect_play(run):
    assert "no clear mistake" in run("play", "own.py:Nim", "--agent", "own.py:First", typed=["1", "3"])


def test_a_class_that_changes_in_place_and_cannot_print_itself(run):
    output = run("play", "own.py:Heaps", "--simulations", "100", typed=["moves", "1 1", "undo", "1,2"])
    assert "heaps: [1, 2]" in output and "0x" not in output
    assert endings(output) == ["You lose"]


def test_names_from_a_game_stay_text(run):
    output = run("play", "own.py:Marked", "--simulations", "200", typed=["moves", "hint", "why", "[/take2]"])
    assert "[blink]5[/nothing]" in output
    assert "[bold]:smile: plays [/take3]" in output
    assert re.search(r"1 +\[/take2\] +loss.* \[/take1\]", output)


@pytest.mark.parametrize(
    "game", ["tictactoe", "connect4", "chess", "pgame", "hex", "pig", "goofspiel", "whist"]
)
def test_every_built_in_game_can_be_watched_to_its_end_and_loaded_again(run, game):
    watched = run("play", game, "--watch", "--agent", "random", "--seed", "1")
    assert max(len(line) for line in watched.splitlines()[:-1]) <= 80
    ending, saved = re.search(r"(.*(?:wins?|Draw)\.)\n\nThe game is saved as (.*)", watched).groups()
    assert run("play", game, "--load", saved, "--watch").endswith(ending + "\n")


def test_each_agent_takes_a_seat_of_its_own(run):
    output = run("play", "own.py:Nim", "--watch", "--agent", "uct:simulations=500", "--agent", "random")
    assert "Player 1: uct:simulations=500   Player 2: random" in output
    assert "Player 1 wins." in output


def test_a_seed_repeats_the_game_and_no_seed_deals_anew(run):
    def deal(*seed):
        return run("play", "whist", "--agent", "random", *seed)

    assert deal("--seed", "4") == deal("--seed", "4")
    assert deal() != deal()


@pytest.mark.parametrize("level", LEVELS)
def test_every_level_plays(run, level):
    assert "X plays" in run("play", "tictactoe", "--second", "--level", level)


def test_the_menu_takes_numbers_names_and_their_starts(run):
    output = run("play", typed=["tic", "2", "Beginner", "quit"])
    assert "X: agent, beginner level   O: you" in output


@pytest.mark.parametrize("typed", [[], ["", "", ""], ["moves"]])
def test_the_menu_falls_back_to_chess_under_a_pipe(run, typed):
    output = run("play", typed=typed)
    assert "White: you" in output and "Your move" in output
    assert ("Nf3" in output) == (typed == ["moves"])


def test_play_py_with_a_move_piped_in_and_bytes_that_are_not_text():
    script = Path(mcts.__file__).parents[1] / "play.py"
    if not script.exists():
        pytest.skip("not in a clone")
    done = subprocess.run([sys.executable, script, *TWO], input=b"\xff\xfe\r\ne4\r\n", capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"White plays e4" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["conect4"], "Did you mean connect4?"),
        (["tictactoe", "--agent", "laplase"], "Did you mean laplace?"),
        (["tictactoe", "--agent", "uct:cpp=1"], "Did you mean cp?"),
        (["tictactoe", "--level", "begginer"], "Did you mean beginner?"),
        (["chess", "--seat", "blak"], "Did you mean black?"),
        (["[/red]"], "'[/red]' is not a game"),
        (["tictactoe", "--level", "club", "--seconds", "1"], "--level sets the agent"),
        (["tictactoe", "--humans", "3"], "has 2 players"),
        (["tictactoe", "--watch", "--second"], "just one of"),
        (["tictactoe", "--agent", "uct", "--agent", "exp3"], "--watch"),
        (["tictactoe", "--moves", "a1 a1"], "move 2, 'a1'"),
        (["tictactoe", "--seconds", "nan"], "not a time above 0"),
        (["chess", "--position", "8/8/8/8/8/8/8/K7 w - - 0 1"], "no black king"),
        (["own.py:Nim", "--second", "--agent", "own.py:Cheat"], "chose 99, which is not a legal move"),
        (["own.py:Stuck"], "gave no moves"),
        (["--resume"], "no unfinished game"),
        (["--load", "missing.json"], "missing.json: No such file"),
    ],
)
def test_a_mistake_gets_one_message(run, arguments, message):
    assert message in run("play", *arguments, status=2)


def test_an_error_in_the_users_game_names_their_line_and_the_game_is_kept(run):
    message = run("play", "own.py:Broken", *TWO, typed=["1", "1"], status=2)
    assert re.search(r"ZeroDivisionError.*\n.*own.py, line \d+, in play", message)
    assert "stones=4" in run("play", "--resume")


@pytest.mark.parametrize("seed", "0123")
def test_a_whole_game_of_goofspiel(run, seed):
    output = run("play", "goofspiel:cards=3", "--simulations", "200", "--seed", seed, typed="1123")
    bids = re.findall(r"Player 1 plays (\d)", output)
    assert bids in (["1", "2"], ["1", "2", "3"])  # it ends once the last prize cannot matter
    assert output.count("Your move") == len(bids) + 1 and len(endings(output)) == 1


@pytest.mark.parametrize(
    ("game", "moves", "line"),
    [
        ("tictactoe", "a3 b3 b2 c3 a1 a2 c1", {(0, 0), (1, 1), (2, 2)}),
        ("connect4", "1 2 2 3 3 4 3 4 4 7 4", {(5, 0), (4, 1), (3, 2), (2, 3)}),
        ("hex:size=3", "c1 b1 a1 c3 b2 c2 a3", {(0, 2), (1, 1), (2, 0)}),
        ("connect4", "1 2 1 2 1", set()),
    ],
)
def test_a_diagram_marks_just_the_winning_line(game, moves, line):
    rows = History(load_game(game), moves.split()).state.diagram().rows
    assert {(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell.mark == "win"} == line
