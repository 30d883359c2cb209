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


HAS_LINE = [any(all(marks >> cell & 1 for cell in line) for line in LINES) for marks in range(512)]
FREE_CELLS = [[cell for cell in range(9) if not taken >> cell & 1] for taken in range(512)]


class TabledTicTacToe(PlainTicTacToe):
    """The same game on bit masks and tables, so that the search's own cost shows."""

    def __init__(self, mine=0, theirs=0, turn=0):
        self.mine, self.theirs, self.turn = mine, theirs, turn

    def legal_actions(self):
        return FREE_CELLS[self.mine | self.theirs]

    def play(self, action):
        return TabledTicTacToe(self.theirs, self.mine | 1 << action, 1 - self.turn)

    def rewards(self):
        if HAS_LINE[self.theirs]:
            return (1, -1) if self.turn else (-1, 1)
        return (0, 0) if self.mine | self.theirs == 511 else None

    getPossibleActions = legal_actions
    takeAction = play
