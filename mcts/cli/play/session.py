"""The game loop, and the commands that a human can give in place of a move."""

from __future__ import annotations

import contextlib
import difflib
import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.columns import Columns
from rich.console import RenderableType
from rich.text import Text

from mcts import display
from mcts.actions import place_of
from mcts.catalog import parse_agent
from mcts.cli import thinking
from mcts.cli.common import FAINT, console, progress_bar
from mcts.cli.errors import explain as explain_error
from mcts.cli.play import review
from mcts.cli.play.keeper import Keeper
from mcts.cli.play.prompt import Prompt
from mcts.cli.play.saved import HUMAN
from mcts.cli.play.screen import Screen, explain, say
from mcts.cli.play.table import Table
from mcts.cli.thinking import Budget
from mcts.conformance import check_state
from mcts.game import SIMULTANEOUS, choices, random_step, seen_by
from mcts.notation import action_name, move_names, read_move

COMMANDS = {
    "undo": "take back your last move, and what followed it",
    "hint": "search for a good move",
    "moves": "list the legal moves",
    "why": "show the search behind the agent's last move, or behind the hint",
    "resign": "give up the game",
    "save": "write the game to a new file; `save NAME` names it",
    "help": "show this list",
    "quit": "leave; `mcts play --resume` takes the game up again",
}
_ALIASES = {"exit": "quit", "q": "quit", "?": "help"}
HINT_BUDGET = Budget(simulations=200_000, seconds=1.5)
_WATCHING_PACE = 0.6  # the least seconds a move, so that the eye can follow


class _TurnAbandoned(Exception):
    """A command changed the game under the seat that was choosing."""


class Session:
    """Plays the game at a table to its end, or until the human leaves."""

    def __init__(self, table: Table, prompt: Prompt, source: Path | None = None) -> None:
        self._table = table
        self._prompt = prompt
        self._screen = Screen(table)
        self._keeper = Keeper(table, source)
        self._agents: dict[int, tuple[Any, Budget]] = {}
        self._last_search: tuple[Any, str] | None = None  # only ever one that the viewer may see

    def run(self, with_review: bool = True) -> None:
        """Play. However the game stops, it is kept."""
        was_over = self._table.is_over
        with contextlib.ExitStack() as cleanup, contextlib.suppress(EOFError, KeyboardInterrupt):
            self._seat_agents(cleanup)
            self._screen.introduce()
            if not was_over:
                cleanup.callback(self._put_away)
            while not self._table.is_over:
                with contextlib.suppress(_TurnAbandoned):
                    self._play_step()
            self._screen.show_outcome()
            if with_review:
                self._review()

    def _seat_agents(self, cleanup: contextlib.ExitStack) -> None:
        setup = self._table.setup
        for seat, name in enumerate(setup.seats):
            if name != HUMAN:
                spec = parse_agent(name, setup.textbook)
                player = spec.build(self._seed(seat))
                if hasattr(player, "close"):
                    cleanup.callback(player.close)
                self._agents[seat] = player, Budget(setup.simulations, setup.seconds).unless_set_by(spec)

    def _seed(self, purpose: object) -> int:
        return self._table.random(purpose).getrandbits(31)

    @functools.cached_property
    def _adviser(self) -> Any:
        return parse_agent("default:early_stop=off").build(self._seed("adviser"))

    def _play_step(self) -> None:
        table = self._table
        check_state(table.state)
        if table.humans:
            with contextlib.suppress(OSError):  # tried again, and reported, on leaving
                self._keeper.keep()
        movers = table.movers()
        # Where all choose at once the humans go first, so that no search is on show before they have chosen.
        chosen = {seat: self._human_move(seat) for seat in movers if seat in table.humans}
        chosen |= {seat: self._agent_move(seat) for seat in movers if seat not in table.humans}
        if not movers:
            table.history.push(random_step(table.state, table.random("chance")))
        elif table.state.player() == SIMULTANEOUS:
            table.history.push(tuple(chosen[seat] for seat in movers))
        else:
            table.history.push(chosen[movers[0]])
        self._screen.announce_last_step()
        if not table.humans and movers and not table.is_over:
            self._screen.show_board(self._last_search and thinking.search_panel(*self._last_search))

    def _agent_move(self, seat: int) -> Any:
        table, screen = self._table, self._screen
        player, budget = self._agents[seat]
        name = table.name(seat)
        is_shown = not screen.has_secrets
        board = Text("\n") + screen.board() if is_shown else Text()
        spinner = thinking.waiting(f"{name} is thinking")

        def show(result: Any) -> RenderableType:
            if not is_shown:
                return spinner
            panel = spinner if result is None else thinking.search_panel(result, f"{name} is thinking")
            return thinking.beside(console, board, panel)

        started = time.monotonic()
        answer = thinking.think(console, player, table.state, seat, budget, self._seed(seat), show)
        searched = thinking.is_result(answer)
        action = answer.action if searched else answer
        legal = choices(table.state, seat)
        if (place := place_of(action, legal)) is None:
            raise ValueError(f"{table.setup.seats[seat]} chose {action!r}, which is not a legal move")
        self._last_search = (answer, name) if searched and is_shown else None
        if console.is_terminal and (screen.has_secrets or not table.humans):
            # A quick answer would also tell the human that a hidden hand held just one legal card.
            pace = (budget.seconds or (0 if budget.simulations else 1)) if screen.has_secrets else 0
            time.sleep(max(0, started + max(pace, _WATCHING_PACE) - time.monotonic()))
        return legal[place]

    def _human_move(self, seat: int) -> Any:
        table = self._table
        shares_keyboard = len(table.humans) > 1
        is_secret = shares_keyboard and table.state.player() == SIMULTANEOUS
        if is_secret or (shares_keyboard and table.hidden):
            self._prompt.forget()
            self._last_search = None
        if shares_keyboard and table.hidden:
            console.clear()
            self._prompt.ask(f"Pass the keyboard to {table.name(seat)}, then press Enter ")
        self._screen.viewer = seat
        self._screen.show_board()
        question = f"Your move{f', {table.name(seat)}' * shares_keyboard}: "
        while True:
            line = self._prompt.ask(question, lambda: [*move_names(table.state, seat), *COMMANDS], is_secret)
            if command := self._command(line, seat):
                command()
                continue
            try:
                return read_move(table.state, line, seat)
            except ValueError as error:
                say(_refusal(line, error), "color(167)")

    def _command(self, line: str, seat: int) -> Callable[[], None] | None:
        word, _, rest = line.partition(" ")
        word = _ALIASES.get(word.lower(), word.lower())
        # A game may have a move called "resign" or "Q"; then that is what the word means.
        if word not in COMMANDS or line.casefold() in map(str.casefold, move_names(self._table.state, seat)):
            return None
        if word == "save":
            return lambda: self._save(rest.strip().strip("\"'"))
        return None if rest else lambda: getattr(self, f"_{word}")(seat)

    def _undo(self, seat: int) -> None:
        table = self._table
        plies = [ply for human in table.humans for ply in table.plies_of(human)]
        if not plies:
            say("There is no move to take back.")
            return
        table.history.rewind(max(plies))
        self._last_search = None
        say("Taken back.")
        raise _TurnAbandoned

    def _hint(self, seat: int) -> None:
        state, spinner = self._table.state, thinking.waiting("Searching")

        def show(result: Any) -> RenderableType:
            return spinner if result is None else thinking.search_panel(result, "Searching")

        self._adviser.reset(self._seed("hint"))  # its tree may hold what another seat knows
        result = thinking.think(console, self._adviser, state, seat, HINT_BUDGET, self._seed("hint"), show)
        self._last_search = result, "The hint"
        say(f"Hint: {action_name(state, result.action)} ({display.verdict(result)})")

    def _moves(self, seat: int) -> None:
        names = [Text(name) for name in move_names(self._table.state, seat)]
        console.print(Columns(names, padding=(0, 2)))

    def _why(self, seat: int) -> None:
        if self._last_search is not None:
            explain(*self._last_search)
        elif self._table.hidden:
            say("The agent's reasons would give away what it hides. Ask for a hint, then why.")
        else:
            say("There is no search to explain yet. Ask for a hint, then why.")

    def _resign(self, seat: int) -> None:
        self._table.setup.resigned = seat
        raise _TurnAbandoned

    def _save(self, name: str) -> None:
        try:
            say(f"Saved as {self._keeper.save(name)}", has_path=True)
        except (OSError, ValueError, RuntimeError) as error:
            say(f"Not saved: {explain_error(error) or error}", "color(167)")

    def _help(self, seat: int) -> None:
        example = next(iter(move_names(self._table.state, seat)))
        say(f"Type a move, such as {example}, or a command. Tab completes both.")
        for word, meaning in COMMANDS.items():
            console.print(Text.assemble((f"  {word:8}", "bold"), meaning))

    def _quit(self, seat: int) -> None:
        raise EOFError

    def _review(self) -> None:
        table = self._table
        for seat in table.humans:
            if plies := table.plies_of(seat):
                thinking.prepare(self._adviser, seen_by(table.history.states[plies[0]], seat, 0))
                with progress_bar("Reviewing the game (Ctrl-C skips)", len(plies)) as update:
                    mistakes = review.worst_moves(table, seat, self._adviser, lambda: update(advance=1))
                self._screen.show_mistakes(seat, mistakes)

    def _put_away(self) -> None:
        try:
            if self._table.is_over:
                say(f"\nThe game is saved as {self._keeper.file_away()}", FAINT, has_path=True)
            elif path := self._keeper.keep():
                say(f"The game is kept as {path}", FAINT, has_path=True)
                say("To go on with it: mcts play --resume")
        except OSError as error:
            say(f"The game cannot be kept in its usual place ({explain_error(error)}).")
            self._save("")


def _refusal(line: str, error: ValueError) -> str:
    if not line:
        return "Type a move, or help."
    nearest = difflib.get_close_matches(line.lower(), COMMANDS, n=1, cutoff=0.7)
    return f"{str(error).rstrip('.')}." + (f" Did you mean {nearest[0]}?" if nearest else "")
