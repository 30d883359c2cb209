"""`analyse`, `check`, `list`, the help, and how a Result prints."""

import json
import math
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import typer

import mcts
from mcts.catalog import load_game
from mcts.cli import app
from mcts.cli.common import print_json
from mcts.notation import split_moves


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_analyse_gives_the_results_fields_as_json(run):
    document = strict(run("analyse", "tictactoe", "--moves", "a1 b1 a2 b2", "--simulations", "500", "--json"))
    assert (document["action"], document["proven"], document["value"], document["pv"]) == ("a3", 1, 1, ["a3"])
    assert {child["action"] for child in document["children"]} == {"a3", "b3", "c1", "c2", "c3"}
    assert {"visits", "value", "proven", "probability"} <= document["children"][0].keys()


def test_analyse_agrees_with_the_library(run):
    arguments = ("--agent", "uct", "--textbook", "--simulations", "700", "--seed", "3", "--json")
    document = strict(run("analyse", "tictactoe", *arguments))
    state = load_game("tictactoe")
    result = mcts.Agent.textbook(mcts.UCT(), seed=3).search(state, simulations=700)
    assert document["simulations"] == 700
    assert [(child["action"], child["visits"]) for child in document["children"]] == [
        (state.format_action(child.action), child.visits) for child in result.children
    ]


def test_what_a_game_prints_stays_out_of_the_json(run):
    assert strict(run("analyse", "own.py:Chatty", "--simulations", "300", "--json"))["action"] == "1"


def test_analyse_takes_a_player_that_only_names_a_move(run):
    assert strict(run("analyse", "own.py:Nim", "--agent", "own.py:First", "--json"))["action"] == "1"
    assert "Best move: 1" in run("analyse", "own.py:Nim", "--agent", "own.py:First")


def rows(output):
    return [line.split()[1:5] for line in output.splitlines() if re.match(r"│ [abc][123] ", line)]


def test_the_table_shows_the_bias_which_falls_with_the_root_of_the_visits(run):
    output = run(
        "analyse", "tictactoe", "--agent", "uct", "--textbook", "--simulations", "900", "--seed", "1"
    )
    assert re.search("visits +win chance +bias", output)
    scaled = [float(bias) * math.sqrt(int(visits)) for _, visits, _, bias in rows(output)]
    assert scaled == pytest.approx([scaled[0]] * 9, rel=0.01)


def test_the_table_shows_exp3s_probabilities_and_the_tree_has_two_plies(run):
    output = run(
        "analyse", "tictactoe", "--agent", "exp3", "--textbook", "--simulations", "900", "--seed", "1"
    )
    assert re.search("win chance +probability", output)
    assert sum(float(row[3]) for row in rows(output)) == pytest.approx(1, abs=0.001)
    assert len(re.findall("── .* for X", output)) == 3
    assert len(re.findall("── .* for O", output)) == 9


def test_analyse_at_a_simultaneous_node_gives_a_strategy(run):
    arguments = ("--seat", "2", "--simulations", "3000", "--seed", "1", "--json")
    document = strict(run("analyse", "own.py:Pennies", *arguments))
    assert document["player"] == 1
    assert [child["probability"] for child in document["children"]] == pytest.approx([0.5, 0.5], abs=0.15)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["own.py:Nim", "--moves", "3 2"], "the game is over"),
        (["own.py:Nim", "--moves", "3 2 1"], "move 3, '1': the game is already over"),
        (["own.py:Guess"], "chance moves next; add its outcome to --moves: ruby, jade"),
        (["own.py:Pennies", "--moves", "heads"], "join their moves with +"),
        (["own.py:Nim", "--seat", "2"], "it is Player 1's turn"),
        (["own.py:Nim", "--simulations", "0"], "--simulations"),
    ],
)
def test_analyse_refuses_with_the_cause(run, arguments, message):
    assert message in run("analyse", *arguments, status=2)


def test_moves_can_be_pasted_with_their_numbers():
    assert split_moves(" 1. e4 e5, 2.Nf3 2... Nc6\n") == ["e4", "e5", "Nf3", "Nc6"]
    assert split_moves("4, 0.5 1,2") == ["4", "0.5", "1,2"]


def test_check_passes_a_sound_game_and_names_a_broken_rule(run, unhurried):
    assert "no rule in 7 random games" in run("check", "own.py:Nim", "--games", "7")
    assert "range" in run("check", "own.py:OutOfRange", status=2)


def test_list_shows_names_with_their_settings(run):
    output = run("list")
    assert re.search(r"pgame +.*branching=2", output) and re.search(r"uct +cp=", output)
    assert {"chess", "connect4"} <= strict(run("list", "--json"))["games"].keys()


def command_paths(command, path=()):
    yield path
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_paths(inner, (*path, name))


@pytest.mark.parametrize("path", list(command_paths(typer.main.get_command(app))), ids=" ".join)
def test_each_help_has_an_example(run, path):
    assert " ".join(["Example: mcts", *path]) in " ".join(run(*path, "--help").split())


def test_the_help_loads_no_heavy_library():
    heavy = "{'numpy', 'numba', 'scipy', 'chess', 'prompt_toolkit', 'matplotlib'}"
    code = f"import sys, mcts.cli; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"


def test_json_is_strict(capsys):
    import numpy as np

    print_json({"a": (math.inf, np.float32("nan")), "b": np.arange(2)})
    assert strict(capsys.readouterr().out) == {"a": [None, None], "b": [0, 1]}


def test_a_result_prints_as_a_table():
    result = mcts.Agent.textbook(mcts.UCT(), seed=1).search(load_game("tictactoe"), simulations=2000)
    summary, heading, best, *others, line, effort = repr(result).splitlines()
    assert summary == f"Best move: b2 (win chance {result.value:.1%})"
    assert effort.startswith("2,000 simulations in")
    assert heading.split() == ["move", "visits", "win", "chance"]
    assert best.split()[:2] == ["b2", f"{result.children[0].visits:,}"]
    assert len(others) == 8 and line.startswith("Main line: b2 ")


def test_a_result_in_a_notebook_keeps_names_as_text():
    class Tagged(type(load_game("own.py:Nim"))):
        def format_action(self, action):
            return f"<b>&{action}"

    page = ElementTree.fromstring(mcts.search(Tagged(), simulations=200)._repr_html_())
    assert sorted(row[0].text for row in page.find("table/tbody")) == ["<b>&1", "<b>&2", "<b>&3"]
