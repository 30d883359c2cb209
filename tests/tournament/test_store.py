import csv
import json
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from mcts.tournament import load, run, runner, store

AGENTS = ["random", "alphabeta:depth=2"]


def results(report):
    return report.matches, [(row.name, row.wins, row.draws, row.elo, row.elo_low) for row in report.standings]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def play(toy):
    return lambda out, agents=AGENTS, **options: run(
        toy("Noughts"), agents, out=out, **{"games": 10, "jobs": 1} | options
    )


def test_a_file_cut_at_any_byte_resumes_to_the_same_games(play, tmp_path, stored):
    whole = play(tmp_path, games=4)
    games, data = stored(tmp_path), (tmp_path / "games.jsonl").read_bytes()
    first_line = data.index(b"\n")
    for length in {*range(0, len(data), 41), first_line - 1, first_line, first_line + 1, len(data) - 1}:
        (tmp_path / "games.jsonl").write_bytes(data[:length])
        assert load(tmp_path).games == (data[: length + 1]).count(b"\n")
        assert results(play(tmp_path, games=4)) == results(whole)
        assert stored(tmp_path) == games


def test_zeros_left_by_a_power_cut_are_a_torn_line(play, tmp_path):
    play(tmp_path)
    with (tmp_path / "games.jsonl").open("ab") as file:
        file.write(bytes(4096))
    assert play(tmp_path, games=12).games == load(tmp_path).games == 12


def test_a_damaged_line_is_named_and_its_deletion_is_the_cure(play, tmp_path, stored):
    play(tmp_path)
    games, path = stored(tmp_path), tmp_path / "games.jsonl"
    lines = path.read_text().splitlines(keepends=True)
    for damage in ("{oops\n", lines[0], lines[3].replace('"rules"', '"magic"')):
        path.write_text("".join([*lines[:3], damage, *lines[4:]]))
        before = contents(tmp_path)
        with pytest.raises(ValueError, match="line 4"):
            play(tmp_path)
        assert contents(tmp_path) == before
    path.write_text("".join(lines[:3] + lines[4:]))
    play(tmp_path)
    assert stored(tmp_path) == games


def test_more_games_and_agents_extend_a_run(play, tmp_path, stored):
    more = ["alphabeta:depth=1", *AGENTS]
    play(tmp_path / "grown", games=5)
    before = (tmp_path / "grown/games.jsonl").read_bytes()
    assert results(play(tmp_path / "grown", more)) == results(play(tmp_path / "whole", more))
    assert (tmp_path / "grown/games.jsonl").read_bytes().startswith(before)
    assert stored(tmp_path / "grown") == stored(tmp_path / "whole")


@pytest.mark.parametrize(
    "change",
    [
        {"games": 8},
        {"seed": 1},
        {"simulations": 5},
        {"clock": (1, 0)},
        {"random_plies": 1},
        {"gauntlet": True},
        {"textbook": True},
        {"sprt": (0, 5)},
        {"position": "X........"},
        {"agents": ["random", "alphabeta:depth=3"]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_other_settings_are_refused_and_change_nothing(play, tmp_path, change):
    play(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="other settings"):
        play(tmp_path, **change)
    assert contents(tmp_path) == before


def test_edited_rules_are_other_settings_but_a_comment_is_not(toy, tmp_path):
    shutil.copy(toy("")[:-1], helper := tmp_path / "edited_rules.py")
    (tmp_path / "game.py").write_text("from edited_rules import Noughts\n")
    again = lambda: run(f"{tmp_path}/game.py:Noughts", AGENTS, games=2, jobs=1, out=tmp_path / "run")  # noqa: E731
    again()
    helper.write_text(helper.read_text() + "# A remark.\n")
    again()
    helper.write_text(helper.read_text() + "LINES = LINES[:3]\n")
    with pytest.raises(ValueError, match="has changed"):
        again()


def test_a_foreign_or_newer_folder_is_left_alone(play, tmp_path):
    (tmp_path / "games.jsonl").write_text("mine")
    with pytest.raises(ValueError, match="another folder"):
        play(tmp_path)
    (tmp_path / "settings.json").write_text('{"format": 2}')
    with pytest.raises(ValueError, match="format is 2"):
        play(tmp_path)
    assert (tmp_path / "games.jsonl").read_text() == "mine"


def test_kill_9_leaves_no_worker_and_resumes_to_the_unbroken_result(
    toy, tmp_path, launch, wait_for, is_gone, stored
):
    game, folder, gate = toy("Noughts"), tmp_path / "broken", tmp_path / "gate"
    agents = [toy(f"Gated:gate={gate}"), "alphabeta:depth=2"]
    gate.touch()
    process = launch("mcts.cli", "tournament", game, *agents, "--games", 120, "--jobs", 2, "--out", folder)
    wait_for(lambda: (folder / "games.jsonl").exists() and load(folder).games >= 3)
    process.suspend()
    wait_for(lambda: process.status() == psutil.STATUS_STOPPED)
    before, workers = contents(folder), process.children(recursive=True)
    with pytest.raises(ValueError, match="another tournament is running"):
        run(game, agents, games=200, out=folder)
    assert contents(folder) == before
    process.kill()
    assert len(workers) >= 2
    wait_for(lambda: all(is_gone(worker.pid) for worker in workers))
    assert not load(folder).finished
    gate.unlink()

    resumed = run(game, agents, games=120, jobs=3, out=folder)
    assert results(resumed) == results(run(game, agents, games=120, jobs=1, out=tmp_path / "whole"))
    assert stored(folder) == stored(tmp_path / "whole")


def test_an_sprt_stops_at_the_same_game_on_any_number_of_workers(play, tmp_path):
    one, two = (play(tmp_path / str(jobs), games=10_000, sprt=(0, 10), jobs=jobs) for jobs in (1, 2))
    assert one.sprt.accepted == "H0"
    assert (
        (one.sprt, results(one))
        == (two.sprt, results(two))
        == (load(two.folder).sprt, results(load(two.folder)))
    )


@pytest.mark.skipif(not hasattr(signal, "SIGXFSZ"), reason="needs a limit on file sizes")
def test_a_full_disk_is_one_message_and_the_run_resumes(toy, play, tmp_path, stored):
    limited = (
        "import resource, mcts.cli; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)); mcts.cli.main()"
    )
    words = [
        "tournament",
        toy("Noughts"),
        *AGENTS,
        "--games",
        "10",
        "--jobs",
        "1",
        "--out",
        tmp_path / "full",
    ]
    failed = subprocess.run([sys.executable, "-B", "-c", limited, *words], capture_output=True, text=True)
    assert (failed.returncode, failed.stderr.count("\n")) == (2, 1)
    assert "games so far are kept" in failed.stderr
    assert 0 < load(tmp_path / "full").games < 10
    assert results(play(tmp_path / "full")) == results(play(tmp_path / "whole"))


def test_a_dead_worker_is_an_error_and_no_score(toy, tmp_path, stored):
    with pytest.raises(OSError, match="exit status 9"):
        run(toy("Noughts"), [toy("Trouble:kind=die"), "random"], jobs=2, out=tmp_path)
    assert stored(tmp_path) == []


def test_a_script_needs_no_main_guard_and_prints_only_its_own(toy, tmp_path):
    call = f"run({toy('Noughts')!r}, [{toy('Trouble:kind=chatty')!r}, 'random'], games=4, jobs=2)"
    (tmp_path / "script.py").write_text(f"from mcts.tournament import run\nprint({call}.games)\n")
    assert (
        subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True).stdout
        == "4\n"
    )


def test_without_out_only_a_long_run_is_kept(cli, toy, state_folder, monkeypatch):
    words = ["tournament", toy("Noughts"), *AGENTS, "--games", 4, "--jobs", 1]
    monkeypatch.setattr(runner, "KEEP_AFTER_SECONDS", 1e6)
    assert cli(*words).exit_code == 0
    assert list(state_folder.iterdir()) == []
    monkeypatch.setattr(runner, "KEEP_AFTER_SECONDS", -1)
    said = cli(*words).stderr
    (folder,) = state_folder.iterdir()
    assert str(folder) in said
    assert load(folder).games == 4


def test_report_shows_the_same_again_and_exports(cli, toy, tmp_path):
    agents = [toy("Trouble:kind=raise"), "alphabeta:depth=1/2"]
    first = cli("tournament", toy("Noughts"), *agents, "--games", 4, "--jobs", 1, "--out", tmp_path)
    again = cli("report", tmp_path, "--csv", tmp_path / "games.csv")
    assert first.stdout == again.stdout
    assert "[bold]out of ideas" in again.stdout
    with (tmp_path / "games.csv").open(newline="") as file:
        assert [row["end"] for row in csv.DictReader(file)].count("crash") == 8
    assert cli("report", tmp_path, "--csv", tmp_path / "games.jsonl").exit_code == 2
    assert "not an installed game" in cli("report", tmp_path, "--pgn", tmp_path / "games.pgn").stderr


def test_the_plot_has_a_panel_for_each_swept_setting(cli, toy, tmp_path):
    pytest.importorskip("matplotlib")
    words = ["random", "alphabeta:depth=1/2,simulations=5/9", "--games", 2, "--jobs", 1]
    assert cli("tournament", toy("Noughts"), *words, "--plot", tmp_path / "elo.svg").exit_code == 0
    assert (tmp_path / "elo.svg").read_text().count('id="axes_') == 3


def test_text_in_csv_is_not_a_formula(cli, play, tmp_path):
    play(tmp_path, games=1)
    game = json.loads((tmp_path / "games.jsonl").read_text())
    (tmp_path / "games.jsonl").write_text(json.dumps(game | {"moves": ["=1+1"], "rewards": [-1, 1]}))
    cli("report", tmp_path, "--csv", tmp_path / "games.csv")
    with (tmp_path / "games.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["moves"], row["reward_0"]) == ("'=1+1", "-1")


def test_an_overlong_line_is_refused(play, tmp_path, monkeypatch):
    play(tmp_path)
    monkeypatch.setattr(store, "MOST_LINE_BYTES", 100)
    with pytest.raises(ValueError, match="longer than"):
        load(tmp_path)
