"""From the options of `mcts play`, and the menu's answers, to a table that is ready for play."""

from __future__ import annotations

import dataclasses
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcts.catalog import load_game
from mcts.catalog.agents import check_budget
from mcts.catalog.games import GROUP
from mcts.catalog.loading import installed, names_a_file
from mcts.catalog.syntax import split_name
from mcts.cli.board import seat_name, seat_number
from mcts.cli.common import error_console, printable
from mcts.cli.play import menu, shelf
from mcts.cli.play.levels import DEFAULT_LEVEL, LEVELS, level_agent
from mcts.cli.play.prompt import Prompt
from mcts.cli.play.saved import HUMAN, Setup, read_saved
from mcts.cli.play.table import Table
from mcts.game import player_count
from mcts.notation import split_moves


@dataclass
class Options:
    """What was asked for. None leaves the choice to a saved game, the menu or the default."""

    game: str | None = None
    agents: list[str] = field(default_factory=list)
    level: str | None = None
    seat: str | None = None
    humans: int | None = None
    position: str | None = None
    moves: str | None = None
    load: Path | None = None
    resume: bool = False
    simulations: int | None = None
    seconds: float | None = None
    seed: int | None = None
    textbook: bool = False

    @property
    def has_budget(self) -> bool:
        """Whether --simulations or --seconds was given."""
        return self.simulations is not None or self.seconds is not None


def set_table(options: Options, prompt: Prompt) -> Table:
    """The table that `options` ask for. Afterwards `options.load` is the file that it came from, if any."""
    _refuse_contradictions(options)
    if not (options.game or options.load or options.resume):
        _ask(options, prompt)
    if options.resume:
        options.load = _latest_unfinished(options.game)
    setup = _load(options.load, options) if options.load else _new(options)
    try:
        history = setup.replay()
    except ValueError as error:
        raise ValueError(f"{options.load}: {error}" if options.load else error) from None
    if options.has_budget:
        setup.simulations, setup.seconds = options.simulations, options.seconds
    check_budget(setup.simulations, setup.seconds)
    if options.seed is not None:
        setup.seed = options.seed % 2**63
    setup.textbook |= options.textbook
    setup.seats = _seats(options, setup, history.state)
    return Table(setup, history)


def _refuse_contradictions(options: Options) -> None:
    if options.level and (options.agents or options.has_budget):
        raise ValueError(
            "--level sets the agent and its budget; leave out --agent, --simulations and --seconds"
        )
    starts = [options.resume, options.load, options.position is not None or options.moves]
    if sum(map(bool, starts)) > 1:
        raise ValueError("give just one start: --resume, --load, or --position and --moves")


def _ask(options: Options, prompt: Prompt) -> None:
    names = menu.games()
    can_resume = prompt.at_terminal and options == Options() and shelf.unfinished_games()
    picked = menu.choose(prompt, "Game", names + ["resume the last game"] * bool(can_resume))
    if picked == len(names):
        options.resume = True
        return
    options.game = names[picked]
    state = load_game(options.game)
    count = player_count(state)
    if options.seat is None and options.humans is None:
        sides = [*(seat_name(state, seat) for seat in range(count)), "humans only", "watch"]
        side = menu.choose(prompt, "Side", sides)
        if side < count:
            options.seat = str(side + 1)
        else:
            options.humans = count if side == count else 0
    if options.humans != count and not (options.level or options.agents or options.has_budget):
        levels = list(LEVELS)
        options.level = levels[menu.choose(prompt, "Level", levels, levels.index(DEFAULT_LEVEL))]


def _new(options: Options) -> Setup:
    assert options.game is not None
    seed = random.getrandbits(31) if options.seed is None else options.seed % 2**63
    # A fresh deal or tree each game, unless the user has a particular one in mind.
    is_particular = options.position is not None or options.moves or "seed" in split_name(options.game)[1]
    deal = None if is_particular else seed
    return Setup(_anchored(options.game), options.position, deal, split_moves(options.moves), seed=seed)


def _latest_unfinished(game: str | None) -> Path:
    for path in shelf.unfinished_games():
        try:
            kept = read_saved(path)
        except ValueError as error:
            error_console.print(printable(f"Passed over: {error}"), soft_wrap=True)
            continue
        if game is None or _kind(kept.game) == _kind(_anchored(game)):
            return path
    raise ValueError(f"there is no unfinished game{f' of {game}' if game else ''} to resume")


def _load(path: Path, options: Options) -> Setup:
    if path.suffix.lower() != ".json":
        return _load_record(path, options)
    setup = read_saved(path)
    if not path.resolve().is_relative_to(shelf.games_folder().resolve()):
        _refuse_unnamed_code(path, setup, options)
    if options.game and _kind(_anchored(options.game)) != _kind(setup.game):
        raise ValueError(f"{path} is a game of {setup.game!r}, not of {options.game}")
    return setup


def _load_record(path: Path, options: Options) -> Setup:
    options.game = options.game or menu.DEFAULT_GAME
    state = load_game(options.game)
    if not hasattr(state, "read_record"):
        raise ValueError(f"{path}: games of {options.game} are saved in .json files")
    position, moves = state.read_record(path)
    return dataclasses.replace(_new(options), position=position, moves=list(moves), deal=None)


def _refuse_unnamed_code(path: Path, setup: Setup, options: Options) -> None:
    """A file from elsewhere must not run a program, or Python code, that the user has not named."""
    from mcts.policies import POLICIES

    if not _is_built_in(setup.game, installed(GROUP)):
        settings = split_name(setup.game)[1]
        typed_name, typed_settings = split_name(options.game or "")
        if not typed_name or (":" in settings and not typed_settings):
            raise ValueError(f"{path} is a game of {setup.game!r}; to run that code, give it as GAME")
        settings = typed_settings or settings
        setup.game = _anchored(typed_name + (f":{settings}" if settings else ""))
    for name in () if options.agents or options.level else set(setup.seats) - {HUMAN}:
        if not _is_built_in(name, ["default", "random", "alphabeta", *POLICIES]):
            raise ValueError(f"{path} was played against {name!r}; to run that, give it as --agent")


def _seats(options: Options, setup: Setup, state: Any) -> list[str]:
    count = player_count(state)
    if setup.seats and (len(setup.seats) != count or (setup.resigned or 0) >= count):
        raise ValueError(f"{options.load}: its seats do not fit a game of {count} players")
    humans = [seat for seat, name in enumerate(setup.seats) if name == HUMAN]
    if not setup.seats or options.seat is not None or options.humans is not None:
        # In a record from elsewhere, the human takes the side that is to move.
        usual = max(state.player(), 0) if options.load and state.rewards() is None else 0
        first = usual if options.seat is None else seat_number(state, options.seat)
        wanted = 1 if options.humans is None else options.humans
        if wanted > count:
            raise ValueError(f"--humans is {wanted}, but the game has {count} player{'s' * (count > 1)}")
        humans = [(first + offset) % count for offset in range(wanted)]
    agents = [level_agent(options.level)] if options.level else list(map(_anchored, options.agents))
    if len(options.agents) > count - len(humans):
        raise ValueError(f"there are more agents ({len(agents)}) than seats for them; --watch frees yours")
    saved = [name for name in setup.seats if name != HUMAN]
    if options.has_budget:  # a level would keep its own budget
        saved = ["default" if name in LEVELS.values() else name for name in saved]
    agents = agents or saved or ["default"]
    queue = iter(agents)
    return [HUMAN if seat in humans else next(queue, agents[-1]) for seat in range(count)]


def _anchored(text: str) -> str:
    """A GAME or AGENT with its file's full path, so that the game resumes from any folder."""
    name, settings = split_name(text)
    if not names_a_file(name):
        return text
    file, _, member = name.rpartition(":")
    return f"{Path(file).expanduser().absolute()}:{member}" + (f":{settings}" if settings else "")


def _kind(game: str) -> str:
    return split_name(game)[0].lower()


def _is_built_in(text: str, names: Any) -> bool:
    name, _, settings = text.partition(":")
    return name.strip().lower() in names and ":" not in settings
