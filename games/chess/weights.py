"""The file of fitted weights, and linear models whose every term has a middlegame and an endgame weight."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMAT = 1
PATH_VARIABLE = "MCTS_CHESS_WEIGHTS"
SHIPPED = Path(__file__).with_name("weights.npz")
OPENING_PHASE = 24

Trace = NDArray[np.int32] | None
"""Where a model lists the terms that applied, for fitting: their number, then (index, count) for each."""


class Terms:
    """Lays out a model's weights, and keeps the rough guesses that fitting starts from."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.guesses: list[tuple[float, float]] = []
        self.neighbours: list[tuple[int, int]] = []
        """Pairs of terms that fitting should keep alike unless the games say otherwise."""

    def add(self, guesses: Sequence[float], row: int = 0) -> int:
        """Add a group of terms and return the index of its first. Each `row` of terms is a smooth curve."""
        first = len(self.guesses)
        self.guesses += [(guess, guess) for guess in guesses]
        if row:
            self.neighbours += [(first + i - 1, first + i) for i in range(len(guesses)) if i % row]
        return first

    def add_boards(self, guesses: Sequence[float]) -> int:
        """Add tables of 64 squares, smooth along ranks and files."""
        first = self.add(guesses, row=8)
        self.neighbours += [(first + i - 8, first + i) for i in range(len(guesses)) if i % 64 >= 8]
        return first

    def load(self) -> list[int]:
        fitted = stored(self.name, np.empty((0, 2))).tolist()
        # Terms that are newer than the file keep their guesses, so that a new one can be fitted.
        return paired(fitted + self.guesses[len(fitted) :])


def stored(name: str, otherwise: NDArray[Any]) -> NDArray[Any]:
    """An array of the weights file."""
    path = os.environ.get(PATH_VARIABLE, SHIPPED)
    with np.load(path) as arrays:
        if arrays.get("format") != FORMAT:
            raise ValueError(f"{path} is not a chess weights file of format {FORMAT}")
        return arrays.get(name, otherwise)


def paired(pairs: Iterable[Sequence[float]]) -> list[int]:
    """Each middlegame and endgame weight in one integer, so that one addition sums both."""
    return [round(middlegame) + round(endgame) * 2**32 for middlegame, endgame in pairs]


def save(path: Path, **models: NDArray[np.float64]) -> None:
    """Write arrays by name, rounded. With none, the file stands for the guesses."""
    rounded = {name: np.rint(weights).astype(np.int16) for name, weights in models.items()}
    np.savez(path, allow_pickle=False, format=FORMAT, **rounded)


def tapered(pair: int, phase: int) -> int:
    """Blend a sum of paired weights: `phase` runs from 0, only pawns left, to `OPENING_PHASE`."""
    endgame = (pair + 2**31) >> 32
    middlegame = pair - endgame * 2**32
    return (middlegame * phase + endgame * (OPENING_PHASE - phase) + OPENING_PHASE // 2) // OPENING_PHASE


def record(trace: Trace, index: int, count: int) -> None:
    if trace is not None:  # noqa: SIM102 (on its own, the compiler removes this branch from the search)
        if count != 0:
            trace[0] += 1
            trace[2 * trace[0] - 1] = index
            trace[2 * trace[0]] = count
