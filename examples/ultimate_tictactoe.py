"""Ultimate Tic-Tac-Toe on an array board, with no bit tricks and no optional hooks.

mcts play examples/ultimate_tictactoe.py:UltimateTicTacToe
"""

from typing import NamedTuple

import numpy as np

import mcts

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
EMPTY, DRAWN, ANYWHERE = 0, 3, -1


def result(cells, mark):
    """`mark` if it has a line, DRAWN if the nine cells are full, else EMPTY."""
    if any(cells[a] == mark and cells[b] == mark and cells[c] == mark for a, b, c in LINES):
        return mark
    return EMPTY if EMPTY in cells else DRAWN


@mcts.compiled
class UltimateTicTacToe(NamedTuple):
    """An action is `9 * board + cell`, and the cell is the board that the opponent must play on."""

    cells: np.ndarray = np.zeros((9, 9), np.int8)
    boards: np.ndarray = np.zeros(9, np.int8)
    forced: int = ANYWHERE
    turn: int = 0
    winner: int = EMPTY

    reward_range = (0.0, 1.0)

    def player(self):
        return self.turn

    def legal_actions(self):
        for board in range(9) if self.forced == ANYWHERE else range(self.forced, self.forced + 1):
            if self.boards[board] == EMPTY:
                for cell in range(9):
                    if self.cells[board, cell] == EMPTY:
                        yield 9 * board + cell

    def play(self, action):
        board, cell = divmod(action, 9)
        cells, boards = self.cells.copy(), self.boards.copy()
        cells[board, cell] = mark = self.turn + 1
        boards[board] = result(cells[board], mark)
        winner = EMPTY if boards[board] == EMPTY else result(boards, mark)
        forced = cell if boards[cell] == EMPTY else ANYWHERE
        return UltimateTicTacToe(cells, boards, forced, 1 - self.turn, winner)

    def rewards(self):
        if self.winner == EMPTY:
            return None
        return (0.5, 0.5) if self.winner == DRAWN else (1.0, 0.0) if self.winner == 1 else (0.0, 1.0)

    def __str__(self):
        marks = np.array([".", "X", "O"])[self.cells].reshape(3, 3, 3, 3).transpose(0, 2, 1, 3)
        return "\n\n".join("\n".join("   ".join(map(" ".join, row)) for row in band) for band in marks)
