"""Pig, a dice game. Roll to add to the turn's points, or hold to bank them; a 1 loses them, and the turn."""

from collections.abc import Iterator
from typing import NamedTuple

import mcts
from mcts.diagram import Cell, Diagram

ROLL, HOLD = 0, 1


class _PigFields(NamedTuple):
    target: int = 100
    banked: tuple[int, int] = (0, 0)
    points: int = 0
    turn: int = 0
    rolling: bool = False


@mcts.compiled
class Pig(_PigFields):
    """The first to bank `target` points wins."""

    __slots__ = ()
    reward_range = (0.0, 1.0)
    settings = ("target",)

    def player(self) -> int:
        return mcts.CHANCE if self.rolling else self.turn

    def legal_actions(self) -> Iterator[int]:
        yield ROLL
        if self.points:
            yield HOLD

    def chance_outcomes(self) -> Iterator[tuple[int, float]]:
        for face in range(1, 7):
            yield face, 1 / 6

    def play(self, action: int) -> "Pig":
        if self.rolling and action == 1:
            return Pig(self.target, self.banked, turn=1 - self.turn)
        if self.rolling:
            return self._replace(points=self.points + action, rolling=False)
        if action == ROLL:
            return self._replace(rolling=True)
        banked = mcts.with_item(self.banked, self.turn, self.banked[self.turn] + self.points)
        return Pig(self.target, banked, turn=1 - self.turn)

    def rewards(self) -> tuple[float, float] | None:
        if max(self.banked) < self.target:
            return None
        return float(self.turn), float(1 - self.turn)

    def key(self) -> int:
        key = 2 * self.turn + self.rolling
        for number in (self.target, self.banked[0], self.banked[1], self.points):
            key = mcts.mix(mcts.mix(key) ^ number)
        return key

    def format_action(self, action: int) -> str:
        return str(action) if self.rolling else ("roll", "hold")[action]

    def diagram(self, viewer: int = 0) -> Diagram:
        def track(seat: int) -> list[Cell]:
            points = self.points if seat == self.turn else 0
            banked, reach = (
                min(30, 30 * n // self.target) for n in (self.banked[seat], self.banked[seat] + points)
            )
            risked, left = reach - banked, 30 - reach
            bar = Cell(
                "#" * banked + "+" * risked + "." * left, seat, "■" * banked + "□" * risked + "·" * left
            )
            score = f"{self.banked[seat]} of {self.target}" + f", and {points} to hold" * bool(points)
            return [Cell(f"Player {seat + 1}"), bar, Cell(score)]

        return Diagram(notes=[track(0), track(1)])

    def __str__(self) -> str:
        return str(self.diagram())
