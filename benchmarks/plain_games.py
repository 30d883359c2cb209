"""Plain-Python games for the benchmarks."""

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class PlainTicTacToe:
    """One class with both our methods and those of PyPI's `mcts`."""

    reward_range = (-1.0, 1.0)

    def __init__(self, cells=(0,) * 9, turn=0):
        self.cells, self.turn = cells, turn

    def player(self):
        return self.turn

    def legal_actions(self):
        return [cell for cell in range(9) if not self.cells[cell]]

    def play(self, action):
        cells = list(self.cells)
        cells[action] = 1 - 2 * self.turn
        return PlainTicTacToe(tuple(cells), 1 - self.turn)

    def rewards(self):
        cells = self.cells
        for a, b, c in LINES:
            if cells[a] and cells[a] == cells[b] == cells[c]:
                return cells[a], -cells[a]
        return None if 0 in cells else (0, 0)

    getPossibleActions = legal_actions
    takeAction = play

    def isTerminal(self):
        return self.rewards() is not None

    def getReward(self):
        return self.rewards()[0]
