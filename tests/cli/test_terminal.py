"""Whole games through a real pseudo-terminal."""

import re
import secrets
import signal

import pytest


def test_from_the_menu_to_the_review(terminal):
    game = terminal("play", "--seed", "1")
    game.answer("Game", "tictactoo")
    game.wait_for("Did you mean tictactoe?")
    game.answer("Game", "tic\t")
    game.answer("Side", "")
    game.answer("Level", "3")
    # A square that is taken is refused, so these end the game whatever the replies are.
    for square in ["a2", "c2", "b1", "b3", "a1", "c3", "a3", "c1", "b2"]:
        if game.wait_for("Your move", "You lose", "Draw") != "Your move":
            break
        game.process.send(square + "\r")
        game.wait_for("\x1b[?2004l")
    assert game.finish() == 0
    assert "O: agent, club level" in game.output
    assert re.search("(You lose|Draw).*(The worst of|no clear mistake in) your moves", game.text, re.DOTALL)


def test_a_whole_game_of_chess_with_editing_and_completion(terminal):
    game = terminal("play", "chess", "--humans", "2", "--no-review")
    for keys in ["f4\x7f3", "e7e5", "4\x01g"]:  # backspace, and Ctrl-A to the start of the line
        game.answer("Your move", keys)
    game.wait_for("Your move")
    game.process.send("qh\t")
    game.wait_for("4#")
    game.process.send("\r")
    assert game.finish() == 0
    assert "Black plays Qh4#" in game.text and "Black wins" in game.text
    # The last board, from Black's side: the mated king and the queen's new square stand out.
    white_king, black_king = (cell for *_, cell in game.cells("♚")[-2:])
    white_queen, mating_queen = (cell for *_, cell in game.cells("♛")[-2:])
    assert white_king.fg != black_king.fg
    assert black_king.bg == white_queen.bg  # both on light squares
    assert len({white_king.bg, black_king.bg, mating_queen.bg}) == 3


def test_the_winning_line_is_marked(terminal):
    game = terminal("play", "tictactoe", "--humans", "2", "--no-review", "--moves", "a1 b1 c3 b2 a2 c1")
    game.answer("Your move", "a3")
    game.finish()
    crosses = game.cells("(?<= )X(?= +│)|(?<=│ )X")[-4:]
    marked = [column for _, column, cell in crosses if cell.bg != "default"]
    assert len(marked) == 3 and len(set(marked)) == 1


def test_the_live_panel_comes_and_goes_and_ctrl_c_keeps_the_game(terminal, run):
    game = terminal("play", "connect4", "--agent", "default:early_stop=off", "--seconds", "200")
    game.answer("Your move", "4")
    game.wait_for("simulations in")
    assert re.search(r"move +visits +win chance", game.text) and "main line" in game.text
    game.interrupt()
    assert game.finish() == 0
    assert "win chance" not in game.text and not game.screen.cursor.hidden
    assert "Yellow plays" in run("play", "--resume", "--simulations", "10")


@pytest.mark.parametrize("key", ["\x03", "\x04"])
def test_ctrl_c_and_the_end_of_input_leave_cleanly(terminal, key):
    game = terminal("play", "tictactoe", "--agent", "random")
    game.answer("Your move", "b2")
    game.wait_for("Your move")
    game.process.send(key)
    assert game.finish() == 0
    assert "mcts play --resume" in game.text


def test_a_closed_window_loses_nothing_and_the_menu_offers_the_game(terminal):
    game = terminal("play", "tictactoe", "--humans", "2")
    game.answer("Your move", "b2")
    game.wait_for("Your move")
    game.process.kill(signal.SIGKILL)
    again = terminal("play")
    again.answer("Game", "resume")
    again.wait_for("Your move, O")


def test_a_window_closed_while_the_agent_thinks_keeps_the_last_move(terminal, run):
    game = terminal("play", "connect4", "--agent", "default:early_stop=off", "--seconds", "1000")
    game.answer("Your move", "4")
    game.wait_for("is thinking")
    game.process.kill(signal.SIGKILL)
    assert "Yellow plays" in run("play", "--resume", "--simulations", "10")


def test_no_color_gives_a_plain_board(terminal):
    game = terminal("play", "chess", NO_COLOR="1")
    game.answer("Your move", "quit")
    game.finish()
    assert "1 R N B Q K B N R" in game.text
    assert {(cell.fg, cell.bg) for *_, cell in game.cells(r"\S")} == {("default", "default")}


def test_ctrl_c_ends_an_analysis_with_what_it_has_found(terminal):
    analysis = terminal("analyse", "connect4", "--agent", "default:early_stop=off", "--seconds", "200")
    analysis.wait_for("simulations in")
    analysis.interrupt()
    assert analysis.finish() == 0
    assert "Best move" in analysis.text


def test_a_first_compile_says_what_it_is_doing(terminal, folder):
    # A policy that no cache has seen, for the random constant in its code.
    (folder / "fresh.py").write_text(
        "from typing import NamedTuple\nimport mcts\n\n@mcts.compiled\nclass Fresh(NamedTuple):\n"
        f"    def score(self, arm):\n        return {secrets.randbits(50)} - arm.visits\n"
    )
    game = terminal("play", "own.py:Nim", "--second", "--agent", "fresh.py:Fresh", "--simulations", "9")
    game.wait_for("Compiling the search")
    game.wait_for("Your move")
    assert "Compiling" not in game.text
