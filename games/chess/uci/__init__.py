"""`mcts-uci`: the engine as a program for chess GUIs and bots."""

import sys

from games.chess.uci.session import Session


def main() -> None:
    """Speak UCI on standard input and output until `quit` or the end of input."""
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # type: ignore[union-attr]
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    session = Session(sys.stdout)
    try:
        for line in sys.stdin:
            if not session.handle(line):
                return
        session.finish()
    except KeyboardInterrupt:
        pass
    finally:
        session.stop()
