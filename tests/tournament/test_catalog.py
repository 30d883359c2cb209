import inspect
import pickle

import pytest

import mcts
from mcts.catalog import Forfeit, agent_names, expand_sweep, game_names, load_game, parse_agent
from mcts.policies import POLICIES
from mcts.tournament import run

OWN_CODE = """
from __future__ import annotations
from dataclasses import dataclass
from typing import NamedTuple
import mcts

@dataclass
class Options:
    size: int = 3
    rate: float = 0.5
    wrap: bool = False
    label: str = ""
    heaps: tuple[int, ...] = ()
    limit: int | None = 5

    def player(self): return 0
    def rewards(self): return None

class Untyped(Options):
    def __init__(self, size=3, wrap=False, other=None): self.values = (size, wrap, other)

@mcts.compiled
class Greedy(NamedTuple):
    bonus: float = 1.0

    def score(self, arm): return arm.mean + self.bonus / (1 + arm.visits)

def even(state): return (0.5, 0.5)
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "my code").mkdir()
    (path := tmp_path / "my code/own.py").write_text(OWN_CODE, encoding="utf-8-sig")
    return path


def test_a_sweep_stands_for_every_combination():
    agents = expand_sweep("uct:cp=0.1/0.3/1,simulations=100/1000")
    assert agents == [f"uct:cp={cp},simulations={n}" for cp in ("0.1", "0.3", "1") for n in (100, 1000)]
    assert expand_sweep("default:rave=on/off,final=mean/visits")[-1] == "default:rave=off,final=visits"


@pytest.mark.parametrize(
    "text", ["uci:cmd=/usr/games/x", "uci:cmd=1/2,SyzygyPath=./syzygy/", "uci:cmd=x,Path='1/2'"]
)
def test_a_path_is_no_sweep(text):
    assert expand_sweep(text) == [text]


def test_settings_get_the_types_of_the_class(own):
    state = load_game(f'{own}:Options: size=1e3, rate=2, wrap=on, label="a,b=c", heaps=(1,2), limit=none,')
    assert vars(state) == {
        "size": 1000,
        "rate": 2.0,
        "wrap": True,
        "label": "a,b=c",
        "heaps": (1, 2),
        "limit": None,
    }
    assert (type(state.size), type(state.rate)) == (int, float)
    assert repr(load_game(f"{own}:Untyped:size=4,wrap=0,other=word").values) == "(4, False, 'word')"


def test_a_module_is_found_in_the_current_folder(own, monkeypatch):
    monkeypatch.chdir(own.parent)
    own.rename("found_here.py")  # other tests leave folders with an own.py on the path
    assert load_game("found_here:Options:size=9").size == 9


def test_an_edited_file_is_read_again(own):
    assert load_game(f"{own}:Options").size == 3
    own.write_text(OWN_CODE.replace("size: int = 3", "size: int = 4"))
    assert load_game(f"{own}:Options").size == 4


def test_every_listed_name_loads():
    assert {"tictactoe", "connect4", "chess", "pgame"} <= set(game_names())
    assert set(POLICIES) | {"default", "random", "alphabeta", "uci"} <= set(agent_names())
    assert len(list(load_game("PGame:branching=3,depth=4").legal_actions())) == 3


@pytest.mark.parametrize("name", POLICIES)
def test_every_policy_field_can_be_set(name, toy):
    state, policy = load_game(toy("Noughts")), POLICIES[name]
    assert parse_agent(name).build(0).policy_for(state) == policy
    for field, value in policy._asdict().items():
        other = not value if isinstance(value, bool) else value + 1 if isinstance(value, int) else 0.125
        built = parse_agent(f"{name}:{field}={other}").build(0)
        assert built.policy_for(state) == policy._replace(**{field: other})


def test_every_agent_setting_can_be_named():
    assert set(inspect.signature(mcts.Agent).parameters) - {"policy"} <= set(agent_names()["default"])


def test_a_name_builds_the_same_search_as_python(toy):
    state = load_game(toy("Noughts"))

    def visits(agent):
        return [(child.action, child.visits) for child in agent.search(state, simulations=200).children]

    spec = parse_agent("uct:cp=0.3,proofs=off,playout-limit=4,simulations=200")
    assert spec.simulations == 200
    assert visits(spec.build(5)) == visits(
        mcts.Agent(mcts.UCT(cp=0.3), seed=5, proofs=False, playout_limit=4)
    )
    textbook = visits(mcts.Agent.textbook(mcts.UCT(), seed=5))
    assert visits(parse_agent("uct", textbook=True).build(5)) == textbook
    assert visits(parse_agent("uct:textbook=true,seed=5").build(6)) == textbook


def test_a_users_policy_and_evaluator_by_file(own):
    spec = parse_agent(f"{own}:Greedy:bonus=2,reuse=false,evaluate={own}:even")
    assert spec.build(0).policy_for(load_game("tictactoe")).bonus == 2
    assert spec.settings["evaluate"](None) == (0.5, 0.5)


def test_searches_play_the_same_games_on_any_number_of_workers(toy, tmp_path, stored):
    for jobs in (1, 2):
        report = run(
            toy("Noughts"),
            ["default", "uct:textbook=on"],
            games=12,
            simulations=40,
            jobs=jobs,
            out=tmp_path / str(jobs),
        )
    assert stored(tmp_path / "1") == stored(tmp_path / "2")
    rows = {row.agent: row for row in report.standings}
    assert rows["uct:textbook=on"].simulations_per_move == 40
    assert rows["default"].techniques["proofs"] and not rows["uct:textbook=on"].techniques["proofs"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("laplce", "Did you mean laplace"),
        ("uct:cpp=1", "Did you mean cp"),
        ("uct:cp", "setting=value"),
        ("uct:cp=", "setting=value"),
        ("uct:cp=0,5", "setting=value"),
        ("uct:cp=nan", "must be a number"),
        ("uct:cp=1,cp=2", "set twice"),
        ("uct:cp=1/2", "sweep"),
        ("uct:simulations=0", "simulations must be"),
        ("uct:simulations=1.5", "whole number"),
        ("default:rave=perhaps", "true or false"),
        ("uci", "needs a value for cmd"),
        ("absent.py:Agent", "no such file"),
        ("agent.py", "class too"),
        ("no_such_package.module:Agent", "No module named"),
        ("x" * 5000, "up to 4096"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_agent_is_explained(text, words):
    with pytest.raises(ValueError, match=words):
        parse_agent(text)


def test_a_wrong_game_is_explained(own, toy):
    for text, words in [
        ("conect4", "Did you mean connect4"),
        ("pgame:dept=3", "Did you mean depth"),
        (f"{own}:Option", "Did you mean Options"),
        (f"{own}:Greedy", "not a game"),
    ]:
        with pytest.raises(ValueError, match=words):
            load_game(text)
    with pytest.raises(ValueError, match="no from_text"):
        load_game(toy("Sums"), "x")
    own.write_text("\n1 / 0\n")
    with pytest.raises(ValueError, match=r"ZeroDivisionError.*own\.py, line 2"):
        load_game(f"{own}:Options")


def test_a_forfeit_crosses_processes():
    forfeit = pickle.loads(pickle.dumps(Forfeit("hang", "no answer")))
    assert (forfeit.kind, str(forfeit)) == ("hang", "no answer")
