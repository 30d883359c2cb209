"""Reads what the human types: with line editing and completion at a terminal, line by line from a pipe."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

from mcts.cli.common import console

LONGEST_LINE = 10_000


class Prompt:
    """Asks one line at a time. Raises EOFError at the end of input."""

    def __init__(self) -> None:
        self.at_terminal = bool(sys.stdin and sys.stdin.isatty())
        self._put_back: list[str] = []
        self._history: Any = None

    def ask(self, question: str, words: Callable[[], Iterable[str]] = list, secret: bool = False) -> str:
        """The answer, without the space around it. Tab completes from `words()`."""
        if self.at_terminal and sys.stdout.isatty() and not console.is_dumb_terminal:
            return self._edit(question, words, secret).strip()
        print(question, end="", flush=True)
        line = self._put_back.pop() if self._put_back else self._read_line()
        if not self.at_terminal:
            print("" if secret else line)
        return line

    def put_back(self, line: str) -> None:
        """Let the next question have this line."""
        self._put_back.append(line)

    def forget(self) -> None:
        """Put the lines typed so far out of the up arrow's reach."""
        self._history = None

    def _read_line(self) -> str:
        line = sys.stdin.readline(LONGEST_LINE + 1) if sys.stdin else ""
        if not line:
            print()
            raise EOFError
        if len(line) > LONGEST_LINE:
            raise ValueError(f"a line of input may have up to {LONGEST_LINE:,} characters")
        return line.strip()

    def _edit(self, question: str, words: Callable[[], Iterable[str]], secret: bool) -> str:
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.history import InMemoryHistory
        from prompt_toolkit.shortcuts import CompleteStyle, PromptSession

        # Nothing here needs the cursor's position, and waiting for a report of it can delay each move.
        os.environ.setdefault("PROMPT_TOOLKIT_NO_CPR", "1")
        self._history = self._history or InMemoryHistory()
        session: Any = PromptSession(
            [("bold", question)],
            completer=WordCompleter(lambda: list(words()), ignore_case=True, sentence=True),
            complete_style=CompleteStyle.READLINE_LIKE,
            is_password=secret,
            history=self._history,
        )
        return session.prompt()
