"""The questions that `mcts play` asks when it is given no game."""

from __future__ import annotations

from collections.abc import Sequence

from rich.columns import Columns
from rich.text import Text

from mcts.catalog.games import GROUP
from mcts.catalog.loading import installed
from mcts.catalog.syntax import unknown
from mcts.cli.common import FAINT, console
from mcts.cli.play.prompt import Prompt
from mcts.cli.play.screen import say

DEFAULT_GAME = "chess"
_ORDER = (DEFAULT_GAME, "connect4", "tictactoe", "hex")
_NEEDS_MORE_THAN_A_NAME = ("openspiel",)


def games() -> list[str]:
    """The installed games, best known first. None is imported, so the menu comes up at once."""
    names = sorted(installed(GROUP).keys() - {*_ORDER, *_NEEDS_MORE_THAN_A_NAME})
    return [*_ORDER, *names]


def choose(prompt: Prompt, title: str, options: Sequence[str], default: int = 0) -> int:
    """The index of the option picked by number, name or the start of a name. Enter picks the default.

    From a pipe, a line that is no answer is left for the next question, so moves can be piped straight in.
    """
    listed = [Text.assemble((f"{number} ", FAINT), option) for number, option in enumerate(options, 1)]
    console.print()
    console.print(Columns(listed, padding=(0, 2)))
    while True:
        try:
            line = prompt.ask(f"{title} [{options[default]}]: ", lambda: options)
        except EOFError:
            if prompt.at_terminal:
                raise
            return default
        answer = line.casefold()
        matches = [i for i, option in enumerate(options) if answer in (str(i + 1), option.casefold())]
        matches = matches or [i for i, option in enumerate(options) if option.casefold().startswith(answer)]
        if not answer or len(matches) == 1:
            return matches[0] if answer else default
        if answer in ("quit", "exit", "q"):
            raise EOFError
        if not prompt.at_terminal:
            prompt.put_back(line)
            return default
        say(str(unknown("on the list", line, options)), "color(167)")
