import json
from collections import Counter

import pytest

from mcts import GameError
from mcts.catalog import load_game
from mcts.tournament import run as run_anywhere
from mcts.tournament import runner
from mcts.tournament.openings import replay
from mcts.tournament.workers import ThisProcess


def run(*arguments, **options):
    return run_anywhere(*arguments, **{"jobs": 1} | options)


def record_of(report, agent):
    (row,) = (row for row in report.standings if row.agent == agent)
    return row.wins, row.draws, row.losses


def test_pairs_share_an_opening_and_swap_seats(toy, tmp_path, stored):
    report = run(toy("Noughts"), ["random", "alphabeta:depth=2"], games=20, random_plies=3, out=tmp_path)
    games = stored(tmp_path)
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert first["seats"] == second["seats"][::-1]
        assert first["moves"][:3] == second["moves"][:3]
    assert len({tuple(game["moves"][:3]) for game in games}) > 5
    results = Counter()
    for game in games:
        rewards = replay(load_game(toy("Noughts")), game["moves"]).rewards()
        assert list(rewards) == game["rewards"]
        results[rewards[game["seats"].index("random")]] += 1
    assert record_of(report, "random") == (results[1], results[0.5], results[0])


def test_a_gauntlet_of_a_sweep(toy):
    report = run(
        toy("Noughts"), ["random", "alphabeta:depth=1/2,simulations=10/20/30"], games=3, gauntlet=True
    )
    assert len(report.standings) == 7
    assert [match.first for match in report.matches] == ["random"] * 6
    assert sum(record_of(report, "random")) == report.games == 18


@pytest.mark.parametrize("players", [1, 2, 3, 4])
@pytest.mark.parametrize("others", [1, 3])
def test_any_number_of_players_has_its_seats_rotated(toy, tmp_path, stored, players, others):
    agents = [toy("Highest"), *["random"] * others]
    report = run(toy(f"Sums:players={players}"), agents, games=24, out=tmp_path)
    assert report.standings[0].agent == toy("Highest")
    assert (report.standings[0].losses, report.standings[0].mean_reward) == (0, 36)
    assert report.standings[0].elo_low > report.standings[1].elo
    seats = Counter((seat, name) for game in stored(tmp_path) for seat, name in enumerate(game["seats"]))
    assert len(seats) == players * len(agents)
    assert len(set(seats.values())) == 1


@pytest.mark.parametrize("scale", ["scale=1000", "scale=0.001", "offset=100", "offset=-1e9"])
def test_the_scale_of_rewards_changes_nothing(toy, scale):
    plain, scaled = (run(toy(f"Sums:{text}"), ["random", "random"], games=40) for text in ("scale=1", scale))
    assert plain.matches == scaled.matches


def test_chance_follows_its_probabilities(toy, tmp_path, stored):
    run(toy("Gamble"), ["alphabeta", "alphabeta"], games=1000, out=tmp_path)
    ends = Counter(tuple(game["moves"]) for game in stored(tmp_path))
    assert set(ends) == {("bet", "won"), ("bet", "lost")}
    assert 740 < ends["bet", "won"] < 860


def test_simultaneous_moves_ask_each_seat(toy, tmp_path, stored):
    report = run(toy("Bids"), ["alphabeta", "random"], games=20, random_plies=1, out=tmp_path)
    assert report.standings[0].agent == "alphabeta"
    for game in stored(tmp_path):
        assert list(replay(load_game(toy("Bids")), game["moves"]).rewards()) == game["rewards"]


def test_an_agent_cannot_see_what_is_hidden(toy):
    report = run(toy("Secret"), [toy("Peeker"), "random"], games=800)
    assert all(0.4 < row.mean_reward < 0.6 for row in report.standings)


def test_each_pair_gets_a_new_start(toy, tmp_path, stored):
    run(toy("Secret"), ["random", "random"], games=20, out=tmp_path)
    assert set(Counter(game["seed"] for game in stored(tmp_path)).values()) == {2}


def test_a_game_that_never_ends_is_cut_and_drawn(toy):
    report = run(toy("Endless"), ["random", "random"], games=20, max_plies=50)
    assert [(row.draws, row.elo) for row in report.standings] == [(20, 0)] * 2
    assert report.matches[0].los == 0.5
    assert "20 games were cut at 50 plies" in " ".join(report.notes)


@pytest.mark.parametrize("result", ["Endless", "Sums:picks=10"])
def test_json_is_strict_and_finite_for_all_draws_and_all_wins(cli, toy, result):
    words = [toy(result), toy("Highest"), "random", "--games", 20, "--max-plies", 20, "--jobs", 1, "--json"]
    document = json.loads(cli("tournament", *words).stdout, parse_constant=pytest.fail)
    assert [row["wins"] + row["draws"] / 2 for row in document["standings"]] in ([10, 10], [20, 0])
    assert all(row["elo_low"] < row["elo"] < row["elo_high"] for row in document["standings"])
    assert "pentanomial" in document["model"]


def test_repeated_games_claim_no_significance(toy):
    report = run(toy("Sums:picks=1,players=2"), [toy("Highest"), toy("Highest")], games=40)
    assert report.distinct_games == 2
    assert "Only 2 of the 40 games were distinct" in report.notes[0]

    agents = [toy("Highest"), toy("Trouble:kind=illegal")]
    doubted = run(toy("Sums"), agents, games=40).matches[0]
    trusted = run(toy("Sums"), agents, games=40, trust_repeats=True).matches[0]
    assert doubted.wins == 40
    assert doubted.elo_low < 0 < trusted.elo_low
    assert doubted.los < 0.8


def test_sprt_stops_by_itself_for_the_first_agent(toy):
    strong, weak = "alphabeta:depth=2", "random"
    assert run(toy("Noughts"), [strong, weak], sprt=(0, 50)).sprt.accepted == "H1"
    assert run(toy("Noughts"), [weak, strong], sprt=(0, 50), sprt_model="normalized").sprt.accepted == "H0"


def test_sprt_gives_up_on_repeats(toy):
    report = run(toy("Sums"), [toy("Highest"), toy("Trouble:kind=illegal")], sprt=(0, 5))
    assert report.sprt.accepted is None
    assert report.games < 1100


@pytest.mark.parametrize(
    ("settings", "end", "words"),
    [
        ("kind=raise", "crash", "out of ideas"),
        ("kind=illegal", "illegal", "99"),
        ("pause=0.3", "time", "0.250 s left"),
    ],
)
@pytest.mark.usefixtures("only_pauses_take_time")
def test_a_fault_loses_the_game_with_its_reason(toy, tmp_path, stored, settings, end, words):
    agent = toy(f"Trouble:{settings}")
    report = run(toy("Noughts"), [agent, "random"], games=2, clock=(0.25, 0), out=tmp_path)
    assert record_of(report, agent) == (0, 0, 2)
    assert report.standings[1].forfeits == {end: 2}
    for game in stored(tmp_path):
        assert (game["end"], game["seats"][game["loser"]], game["rewards"][game["loser"]]) == (end, agent, 0)
        assert words in game["reason"]


def test_preparing_is_not_on_the_clock(toy, only_pauses_take_time):
    report = run(
        toy("Noughts"), [toy("Trouble:kind=slow-start,pause=0.6"), "random"], games=2, clock=(0.5, 0)
    )
    assert not any(row.forfeits for row in report.standings)


def test_an_agents_own_budget_replaces_the_shared_one(toy):
    report = run(
        toy("Endless"), ["alphabeta:simulations=7", "alphabeta"], games=2, simulations=30, max_plies=4
    )
    used = {row.agent: row.simulations_per_move for row in report.standings}
    assert used == {"alphabeta:simulations=7": 7, "alphabeta": 30}


def test_a_careless_agent_spoils_neither_the_game_nor_the_seeds(toy, tmp_path, stored):
    for folder in "ab":
        run(toy("Sums"), [toy("Careless"), "random"], games=6, out=tmp_path / folder)
    assert stored(tmp_path / "a") == stored(tmp_path / "b")
    assert all(len(game["moves"]) == 8 for game in stored(tmp_path / "a"))


@pytest.mark.parametrize(
    ("game", "words"), [("Faulty", "IndexError.*toy_games.py"), ("Overpaid", "from 0 to 1")]
)
def test_a_broken_game_stops_the_run_and_is_not_scored(toy, tmp_path, stored, game, words):
    with pytest.raises(GameError, match=words):
        run(toy(game), ["random", "random"], out=tmp_path)
    assert stored(tmp_path) == []


def test_a_state_that_no_other_process_can_load_is_played_here():
    class Local:
        def __init__(self, taken=None):
            self.taken = taken

        def player(self):
            return 0

        def legal_actions(self):
            return ACTIONS

        def play(self, action):
            return Local(action)

        def rewards(self):
            return self.taken and (1, 0)

    ACTIONS = [object(), object()]
    assert run_anywhere(Local(), ["random", "random"], games=40).distinct_games == 4
    with pytest.raises(ValueError, match=r"file\.py:Class"):
        run_anywhere(Local(), ["random", "random"], jobs=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("random", "number of agents"),
        ("random random --games 0", "games must be"),
        ("random random --clock fast", "--clock"),
        ("random random --clock nan+1", "a clock needs"),
        ("random random --clock 0", "a clock needs"),
        ("random random --sprt 5,0", "ELO0 below ELO1"),
        ("random random --sprt 5", "ELO0,ELO1"),
        ("random random --sprt 0,5 --sprt-model bayes", "logistic or normalized"),
        ("random random random --sprt 0,5", "one agent against one"),
        ("random random --jobs 0", "jobs must be"),
        ("random random --random-plies 9", "ask for fewer"),
        ("random random --openings absent.txt", "absent.txt"),
        ("random random --pgn games.pgn", "use --csv"),
        ("random random --csv absent/games.csv", "does not exist"),
        ("random random --plot picture.doc", ".png"),
        ("random random --position XXXOO....", "already over"),
        ("random alphabeta:depth=0", "depth must be"),
        ("random uci:cmd=absent", "no program"),
    ],
)
def test_mistakes_get_one_message(cli, toy, words, message):
    result = cli("tournament", toy("Noughts"), "--jobs", 1, *words.split())
    assert result.exit_code == 2
    assert message in result.stderr


def test_an_agent_with_the_wrong_signature_is_refused_before_play(toy):
    with pytest.raises(ValueError, match="simulations=None"):
        run(toy("Noughts"), [toy("NoBudget"), "random"])


def test_an_agent_prepares_on_a_start_that_gives_nothing_away(toy, tmp_path):
    (tmp_path / "spy.py").write_text(
        "class Spy:\n"
        "    def prepare(self, state): assert state.coin in (0, 1)\n"
        "    def search(self, state, simulations, seconds): return 0\n"
    )
    assert run(toy("Secret:coin=7"), [f"{tmp_path}/spy.py:Spy", "random"], games=2).games == 2


@pytest.mark.parametrize(("agent", "jobs"), [("default", 4), ("default:threads=2", 2), ("uct:threads=8", 1)])
def test_cores_are_kept_free_for_an_agents_threads(agent, jobs, monkeypatch):
    asked = []
    monkeypatch.setattr(runner, "usable_cores", lambda: 4)
    monkeypatch.setattr(runner, "_crew", lambda referee, *rest: asked.append(rest[2]) or ThisProcess(referee))
    run_anywhere("tictactoe", [agent, "random"], games=2, simulations=10)
    assert asked == [jobs]
