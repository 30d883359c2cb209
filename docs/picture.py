"""Makes the README's picture: plays chess in a pseudo-terminal, and draws the screen as the agent thinks.

Run `python docs/picture.py` with the `dev` extra installed.
"""

import html
import os
import sys
import tempfile
from pathlib import Path

import pexpect
import pyte

DARK = ("d8d8d8", "1c1e22")  # ink and paper
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 9, 18, 15, 14
PIECES = "♔♕♖♗♘♙♚♛♜♝♞♟"


def as_svg(screen: pyte.Screen, theme: tuple[str, str] = DARK) -> str:
    """Each character is placed by itself, so the columns line up in any font."""
    ink, paper = theme
    rows = max(row for row, line in enumerate(screen.display) if line.strip()) + 1
    width, height = screen.columns * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN
    squares, letters = [], []
    for row in range(rows):
        for column in range(screen.columns):
            char = screen.buffer[row][column]
            x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
            colour = ink if char.fg == "default" else char.fg
            box = f'<rect x="{x}" y="{y}" height="{CELL_HEIGHT}"'
            if char.bg != "default":
                squares.append(f'{box} width="{CELL_WIDTH}" fill="#{char.bg}"/>')
            if char.data.strip():
                bold = ' font-weight="bold"' * char.bold
                text = html.escape(char.data) + "\ufe0e" * (char.data in PIECES)  # as text, not as emoji
                letters.append(
                    f'<text x="{x + CELL_WIDTH / 2}" y="{y + 14}" fill="#{colour}"{bold}>{text}</text>'
                )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" text-anchor="middle"',
            f' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="{FONT_SIZE}">',
            f'<rect width="{width}" height="{height}" rx="8" fill="#{paper}"/>',
            f'<g shape-rendering="crispEdges">{"".join(squares)}</g>',
            "".join(letters),
            "</svg>\n",
        ]
    )


def main() -> None:
    screen = pyte.Screen(80, 11)
    stream = pyte.Stream(screen)
    arguments = [
        "-m",
        "mcts.cli",
        "play",
        "chess",
        "--moves",
        "e4 e5 Nf3 Nc6",
        "--seconds",
        "3",
        "--seed",
        "1",
    ]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"TERM": "xterm-256color", "MCTS_GAMES_DIR": folder}
        environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | settings
        with pexpect.spawn(sys.executable, arguments, 300, env=environment, encoding="utf-8") as game:
            game.expect("Your move")
            stream.feed(game.before + game.after)
            game.sendline("Bb5")
            game.expect(r"simulations in [12]\.\d+ s.*?╯")
            stream.feed(game.before + game.after)
    Path(__file__).with_name("play.svg").write_text(as_svg(screen), encoding="utf-8")


if __name__ == "__main__":
    main()
