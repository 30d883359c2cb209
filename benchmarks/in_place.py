"""A class with `copy` and `apply`, beside the same class with a deep copy at each ply."""

import copy

from peers import median_seconds

import mcts

COLUMNS, ROWS, SIMULATIONS = 7, 6, 200


class ConnectFour:
    """As people write it: a list of lists, and a log of the moves."""

    reward_range = (0, 1)

    def __init__(self) -> None:
        self.grid = [[None] * COLUMNS for _ in range(ROWS)]
        self.heights, self.moves, self.winner = [0] * COLUMNS, [], None

    def player(self) -> int:
        return len(self.moves) % 2

    def legal_actions(self) -> list[int]:
        return [column for column in range(COLUMNS) if self.heights[column] < ROWS]

    def copy(self) -> "ConnectFour":
        return copy.deepcopy(self)

    def apply(self, column: int) -> None:
        mover, row = self.player(), self.heights[column]
        self.grid[row][column] = mover
        self.heights[column] += 1
        self.moves.append(column)
        for up, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            length = 1
            for sign in (1, -1):
                r, c = row + sign * up, column + sign * right
                while 0 <= r < ROWS and 0 <= c < COLUMNS and self.grid[r][c] == mover:
                    length, r, c = length + 1, r + sign * up, c + sign * right
            if length >= 4:
                self.winner = mover

    def rewards(self) -> tuple[float, float] | None:
        if self.winner is not None:
            return 1 - self.winner, self.winner
        return (0.5, 0.5) if len(self.moves) == ROWS * COLUMNS else None


class DeepCopied(ConnectFour):
    def play(self, column: int) -> "DeepCopied":
        after = copy.deepcopy(self)
        after.apply(column)
        return after


def main() -> None:
    def search(state: ConnectFour) -> None:
        mcts.search(state, simulations=SIMULATIONS, seed=1, early_stop=False)

    in_place, copied = median_seconds(lambda: search(ConnectFour()), lambda: search(DeepCopied()))
    print(f"in place:             {SIMULATIONS / in_place:8,.0f} simulations a second")
    print(f"deep copy at each ply:{SIMULATIONS / copied:8,.0f}")
    print(f"ratio:                {copied / in_place:8.1f}")


if __name__ == "__main__":
    main()
