"""Running a tournament, and reading a stored one."""

from __future__ import annotations

import contextlib
import dataclasses
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mcts.catalog import load_game
from mcts.catalog.games import read_position
from mcts.game import player_count
from mcts.processes import MOST_JOBS, usable_cores
from mcts.tournament import entries, export, sources, store
from mcts.tournament.books import read_book
from mcts.tournament.referee import Referee
from mcts.tournament.report import Report, make_report
from mcts.tournament.schedule import Schedule
from mcts.tournament.settings import Settings
from mcts.tournament.sprt import Sprt
from mcts.tournament.tally import Tally
from mcts.tournament.workers import POLL_SECONDS, Crew, Processes, ThisProcess

DEFAULT_GAMES = 100
DEFAULT_SPRT_GAMES = 1_000_000
DEFAULT_SIMULATIONS = 1000
KEEP_AFTER_SECONDS = 5.0


class Progress(NamedTuple):
    """Given to `progress` a few times a second."""

    played: int  # with those of earlier runs
    total: int
    scores: dict[str, float]  # each agent's share of the points, from 0 to 1
    llr: float | None
    folder: Path | None  # once it is certain to be kept


def run(
    game: Any,
    agents: Iterable[str],
    *,
    games: int | None = None,
    simulations: int | None = None,
    seconds: float | None = None,
    clock: tuple[float, float] | None = None,
    textbook: bool = False,
    gauntlet: bool = False,
    position: str | None = None,
    openings: Path | str | None = None,
    random_plies: int = 0,
    max_plies: int = 1000,
    sprt: Sequence[float] | None = None,
    sprt_model: str = "logistic",
    trust_repeats: bool = False,
    seed: int = 0,
    out: Path | str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    csv: Path | str | None = None,
    pgn: Path | str | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Report:
    """Play a tournament, or the rest of the one in `out`, and return its report.

    `game` is a GAME name or a starting state, and `agents` are AGENT names. The rest are the options of
    `mcts tournament`; `clock` is (seconds, increment), and `sprt` is (elo0, elo1[, alpha, beta]).
    """
    names = None if isinstance(agents, str) else list(agents)
    if names is None or not all(isinstance(name, str) for name in names):
        raise ValueError('agents must be a list of names, such as ["default", "uct:cp=0.5", "file.py:Class"]')
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise ValueError(f"jobs must be from 1 to {MOST_JOBS}, not {jobs}")
    if position is not None and openings is not None:
        raise ValueError("give a position or a book of openings, not both")
    if sprt is not None and len(sprt) not in (2, 4):
        raise ValueError("an SPRT is ELO0,ELO1 or ELO0,ELO1,ALPHA,BETA, as in 0,5")
    by_name = isinstance(game, str)
    state = (
        load_game(game, position) if by_name else game if position is None else read_position(game, position)
    )
    if state.rewards() is not None:
        raise ValueError("the game is already over at its start")
    named = entries.name_agents(names)
    book = read_book(state, Path(openings)) if openings is not None else []
    players = player_count(state)
    settings = Settings(
        game=game if by_name else entries.name_state(game),
        players=players,
        agents=named,
        pairing_size=players if 2 < players <= len(named) and not gauntlet else 2,
        games=games if games is not None else DEFAULT_SPRT_GAMES if sprt else DEFAULT_GAMES,
        gauntlet=next(iter(named), None) if gauntlet else None,
        simulations=DEFAULT_SIMULATIONS
        if (simulations, seconds, clock) == (None, None, None)
        else simulations,
        seconds=seconds,
        clock=(float(clock[0]), float(clock[1])) if clock else None,
        textbook=textbook,
        position=position,
        openings=sources.digest(book) if book else None,
        random_plies=random_plies,
        max_plies=max_plies,
        seed=seed,
        trust_repeats=trust_repeats,
        sprt=Sprt(*map(float, sprt), model=sprt_model) if sprt else None,  # type: ignore[misc,arg-type]
    )
    export.check_targets([csv, pgn], keep=[openings], folder=out)
    if pgn is not None:
        export.check_records(state)

    with contextlib.ExitStack() as stack:
        referee = stack.enter_context(contextlib.closing(Referee(settings, state)))
        # Starting every agent shows mistakes, and compiles, before any game is played.
        built = {name: referee.contestant(name).player for name in named}
        techniques = entries.techniques_of(built, state)
        texts = [*named.values(), *([game] if by_name else [])]
        files = sources.bundles(texts)
        digests = entries.source_digests(files, {"the game": state, **built})
        settings = dataclasses.replace(settings, techniques=techniques, sources=digests)

        sent_state = None if by_name else state
        if not entries.can_travel(sent_state, texts):
            if cluster or (jobs or 1) > 1:
                raise ValueError("other processes cannot load this game or agent; name it as file.py:Class")
            jobs = 1
        jobs = jobs or max(
            1, usable_cores() // max(getattr(player, "threads", 1) for player in built.values())
        )
        del built

        folder = _Folder(out, stack)
        settings = referee.settings = store.continued(folder.path, settings)
        tally = Tally(settings)
        length = store.read_games(folder.path, players, tally.add)
        crew = stack.enter_context(contextlib.closing(_crew(referee, sent_state, files, jobs, cluster)))
        store.write_settings(folder.path, settings)
        with contextlib.closing(store.GameLog(folder.path, length)) as log:
            _play(Schedule(tally, book), crew, log, tally, _Reporter(progress, tally, folder))
        crew.close()
        export.write_games(folder.path, settings, state, csv=csv, pgn=pgn)
        return make_report(tally, folder.path if folder.is_kept() else None)


def load(folder: Path | str) -> Report:
    """The report of a stored tournament, finished or not. It runs none of the tournament's code."""
    folder = Path(folder)
    tally = Tally(store.read_settings(folder))
    store.read_games(folder, tally.settings.players, tally.add)
    return make_report(tally, folder)


def _crew(
    referee: Referee, state: Any, files: dict[str, sources.Bundle], jobs: int, cluster: str | None
) -> Crew:
    if jobs == 1 and not cluster:
        return ThisProcess(referee)
    referee.close()
    if cluster:
        from mcts.tournament.cluster import Cluster

        return Cluster(cluster, referee.settings, state, files)
    return Processes(referee.settings, state, jobs)


def _play(schedule: Schedule, crew: Crew, log: store.GameLog, tally: Tally, reporter: _Reporter) -> None:
    def hand_out() -> int:
        count = 0
        while not tally.verdict and crew.has_room() and (batch := schedule.take()):
            crew.submit(batch)
            count += 1
        return count

    try:
        reporter.tell()
        out = 0
        while (out := out + hand_out()) and not tally.verdict:
            for played in crew.collect():
                schedule.settle(played.batch, len(played.records), played.was_quick)
                out += hand_out() - 1  # first, so that no worker waits for the disk
                log.append(played.records)
                for record in played.records:
                    tally.add(record)
            reporter.tell()
    finally:
        reporter.tell(last=True)


class _Folder:
    """The caller's folder, or one of ours that is removed again if the run turns out short."""

    def __init__(self, out: Path | str | None, stack: contextlib.ExitStack) -> None:
        self._began = time.monotonic()
        self._kept = out is not None
        if out is None:
            import platformdirs

            home = platformdirs.user_state_path("mcts-arena") / "tournaments"
            try:
                home.mkdir(parents=True, exist_ok=True)
                out = tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=home)
            except OSError as error:
                raise OSError(f"cannot keep the games in {home}: {error.strerror}. Give --out DIR.") from None
            stack.callback(self._remove_if_short)
        self.path = Path(out)
        stack.enter_context(store.locked(self.path))

    def _remove_if_short(self) -> None:
        if not self._kept:
            shutil.rmtree(self.path)

    def is_kept(self) -> bool:
        self._kept = self._kept or time.monotonic() - self._began > KEEP_AFTER_SECONDS
        return self._kept


class _Reporter:
    """Calls the caller's `progress`, not too often."""

    def __init__(self, progress: Callable[[Progress], object] | None, tally: Tally, folder: _Folder) -> None:
        self._progress, self._tally, self._folder = progress, tally, folder
        self._due = 0.0

    def tell(self, last: bool = False) -> None:
        folder = self._folder.path if self._folder.is_kept() else None
        if self._progress is None or (time.monotonic() < self._due and not last):
            return
        self._due = time.monotonic() + POLL_SECONDS
        tally = self._tally
        results = {name: totals.results for name, totals in tally.agents.items() if totals.results}
        scores = {name: (counts[1] + counts[0.5] / 2) / counts.total() for name, counts in results.items()}
        total = tally.settings.games * len(tally.pairings)
        self._progress(
            Progress(tally.stored, total, scores, tally.llr() if tally.settings.sprt else None, folder)
        )
