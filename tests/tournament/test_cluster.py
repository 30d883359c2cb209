import json
import shutil

import pytest

from mcts.tournament import run

distributed = pytest.importorskip("distributed")


def test_a_cluster_gets_the_users_files_and_survives_a_killed_worker(
    toy, tmp_path, launch, wait_for, stored, monkeypatch
):
    for name in ("home", "away"):
        (tmp_path / name).mkdir()
    shutil.copy(toy("")[:-1], tmp_path / "home/shipped_rules.py")
    (tmp_path / "home/mine.py").write_text("from shipped_rules import Gated, Noughts\n")
    monkeypatch.chdir(tmp_path / "home")

    contact = tmp_path / "scheduler.json"
    here = [
        "--host",
        "127.0.0.1",
        "--dashboard-address",
        "127.0.0.1:0",
        "--no-dashboard",
        "--scheduler-file",
        contact,
    ]
    launch("distributed.cli.dask_scheduler", *here, "--port", 0, cwd=tmp_path / "away")
    wait_for(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    options = [*here, "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path / "away"]
    workers = [launch("distributed.cli.dask_worker", *options, cwd=tmp_path / "away") for _ in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)

    killed_at, gate = [], tmp_path / "gate"
    gate.touch()

    def kill_one(progress):
        if progress.played and not killed_at:
            workers[0].kill()
            killed_at.append(progress.played)
            gate.unlink()

    entries = "mine.py:Noughts", [f"mine.py:Gated:gate={gate}", "alphabeta:depth=2"]
    run(*entries, games=100, cluster=address, out=tmp_path / "cluster", progress=kill_one)
    run(*entries, games=100, jobs=1, out=tmp_path / "here")
    assert 0 < killed_at[0] < 100
    assert stored(tmp_path / "cluster") == stored(tmp_path / "here")
