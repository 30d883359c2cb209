"""Ultimate Tic-Tac-Toe on an array board, written with no thought for speed.

mcts play examples/ultimate_tictactoe.py:UltimateTicTacToe
"""

from typing import NamedTuple

import numpy as np

import mcts

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
EMPTY, DRAWN, ANYWHERE = 0, 3, -1


def result(cells):
    """The mark that has a line, DRAWN if the nine cells are full, else EMPTY."""
    for a, b, c in LINES:
        if cells[a] == cells[b] == cells[c] and cells[a] in (1, 2):
            return cells[a]
    return EMPTY if EMPTY in cells else DRAWN


@mcts.compiled
class UltimateTicTacToe(NamedTuple):
    """An action is `9 * board + cell`, and the cell is the board that the opponent must play on."""

    cells: np.ndarray = np.zeros((9, 9), np.int8)
    boards: np.ndarray = np.zeros(9, np.int8)
    forced: int = ANYWHERE
    turn: int = 0

    reward_range = (0.0, 1.0)

    def player(self):
        return self.turn

    def legal_actions(self):
        for board in range(9):
            if self.boards[board] == EMPTY and self.forced in (ANYWHERE, board):
                for cell in range(9):
                    if self.cells[board, cell] == EMPTY:
                        yield 9 * board + cell

    def play(self, action):
        board, cell = divmod(action, 9)
        cells, boards = self.cells.copy(), self.boards.copy()
        cells[board, cell] = self.turn + 1
        boards[board] = result(cells[board])
        return UltimateTicTacToe(cells, boards, cell if boards[cell] == EMPTY else ANYWHERE, 1 - self.turn)

    def rewards(self):
        winner = result(self.boards)
        if winner == EMPTY:
            return None
        return (0.5, 0.5) if winner == DRAWN else (1.0, 0.0) if winner == 1 else (0.0, 1.0)

    def __str__(self):
        marks = np.array([".", "X", "O"])[self.cells].reshape(3, 3, 3, 3).transpose(0, 2, 1, 3)
        return "\n\n".join("\n".join("   ".join(map(" ".join, row)) for row in band) for band in marks)
