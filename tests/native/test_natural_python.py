"""`@compiled` takes Python as people write it, and gives Python's results."""

import enum
import itertools
import math
import random
from dataclasses import dataclass
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

import mcts
from mcts.check import check_game
from mcts.native.buffers import reachable
from mcts.native.sources import Sources

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
NEIGHBOURS = [[1], [0, 2], [1, 3, 0], []]
LARGE_TABLE = np.arange(300_000) ** 2
ALL_BITS = 0xFFFFFFFFFFFFFFFF


class Mark(enum.IntEnum):
    EMPTY = 0
    CROSS = 1


@dataclass
class Options:
    size: int = 9


OPTIONS = Options()


def has_line(board, mark):
    return any(all(board[cell] == mark for cell in line) for line in LINES)


@mcts.compiled
class TupleBoard(NamedTuple):
    board: tuple[int, ...] = (0,) * 9
    turn: bool = False
    way: int = 0

    SIZE = 9
    reward_range = (-1, 1)

    @property
    def mark(self):
        return 2 if self.turn else Mark.CROSS

    @staticmethod
    def other(turn):
        return not turn

    @classmethod
    def make(cls, board, turn, way):
        return cls(board, way=way, turn=turn)

    def player(self):
        return int(self.turn)

    def legal_actions(self):
        return [cell for cell in range(self.SIZE) if self.board[cell] == Mark.EMPTY]

    def play(self, action):
        assert action in self.legal_actions(), f"{action} is taken"
        way = (self.way + action) % 4
        if way == 0:
            return self._replace(board=mcts.with_item(self.board, action, self.mark), turn=not self.turn)
        if way == 1:
            board = list(self.board)
            board[action] = self.mark
            return TupleBoard.make(tuple(board), self.other(self.turn), way)
        if way == 2:
            changed = tuple(self.mark if cell == action else old for cell, old in enumerate(self.board))
            return type(self)(changed, not self.turn)
        return TupleBoard(self.board[:action] + (self.mark,) + self.board[action + 1 :], not self.turn, way)  # noqa: RUF005

    def rewards(self):
        if has_line(self.board, 1):
            return 1, -1
        if has_line(self.board, 2):
            return -1.0, 1.0
        return (
            (0, 0) if self.board.count(0) == 0 and sum(1 for c in self.board if c) == OPTIONS.size else None
        )


class Place(NamedTuple):
    row: int = 0
    column: int = 0

    def moved(self, step, wrap=3):
        return Place((self.row + step) % wrap, self.column + 1)


@mcts.compiled
class ArrayBoard(NamedTuple):
    board: np.ndarray = np.zeros((3, 4), np.uint8)
    place: Place = Place()
    score: float = 0
    last: tuple[int, float] = (0, 0)

    def player(self):
        return self.place.column % 2

    def free(self):
        for step in range(3):
            if not self.board[self.place.moved(step).row, 0] or step == 0:
                yield step

    def legal_actions(self):
        moves = []
        for step in self.free():
            moves.append(step)
        if not moves:
            moves.append(0)
        return moves

    def play(self, action):
        after = self._replace(
            board=self.board.copy(), last=(action, action / 2), place=self.place.moved(action, wrap=3)
        )
        after.board[self.place.row, self.place.column] += 1
        return after._replace(score=self.score + math.sqrt(action) - len(list(self.free())))

    def rewards(self):
        return [self.score, -float(self.board.sum())] if self.place.column == 4 else None


@mcts.compiled
class HighBit(NamedTuple):
    """Bit 63 in a field that is annotated as a plain int."""

    cells: int = 0
    moves: int = 0

    def player(self):
        return self.moves & 1

    def legal_actions(self):
        free = ~self.cells & ALL_BITS
        return [cell for cell in range(58, 64) if free >> cell > 0 and free & 1 << cell]

    def play(self, action):
        return HighBit(self.cells | 1 << action | (1 << action) >> 40, self.moves + 1)

    def rewards(self):
        return ((self.cells >> 60) / 15, self.cells.bit_count() % 3) if self.moves == 4 else None


@mcts.compiled
class Rows(NamedTuple):
    """A board of nested tuples, and lists that are empty on one branch."""

    board: tuple = ((0, 0), (0, 0), (0, 0))

    def player(self):
        return sum(map(sum, self.board)) % 2

    def free(self, row):
        if all(self.board[row]):
            return []
        return [(row, column) for column in range(2) if not self.board[row][column]]

    def places(self, row):
        return [] if not self.free(row) else [2 * row + column for _, column in self.free(row)]

    def legal_actions(self):
        if self.rewards() is not None:
            return []
        return (
            [place for row in range(3) for place in self.places(row)]
            if self.player()
            else self.places(0) or (5,)
        )

    def play(self, action):
        board = [list(row) for row in self.board]
        board[action // 2][action % 2] = 1
        return self.__class__(tuple(tuple(row) for row in board))

    def rewards(self):
        return None if self.free(0) else [self.player() == seat for seat in range(2)]


class PrefersTheTop(Rows):
    """One list is returned only after another has been tried."""

    def legal_actions(self):
        lower = [place for place in range(2, 6) if not self.board[place // 2][place % 2]]
        return self.places(0) or lower

    def rewards(self):
        return None if self.free(2) else (1, 0)


@pytest.mark.parametrize("state", [TupleBoard(), ArrayBoard(), HighBit(), Rows(), PrefersTheTop()])
def test_compiled_games_agree_with_python(state):
    assert check_game(state, games=50, seconds=2).compiled


def test_blocks_are_reached_through_loops_with_several_ways_in():
    exits = {0: [1, 2], 1: [2], 2: [1, 3], 3: [], 4: [0]}
    blocks = {
        at: SimpleNamespace(terminator=SimpleNamespace(get_targets=to.copy)) for at, to in exits.items()
    }
    assert [reachable(blocks, [start]) for start in (0, 2, 3)] == [{1, 2, 3}, {1, 2, 3}, set()]


def test_an_assert_does_not_make_the_test_runner_part_of_a_game():
    reached = [thing for _, thing in Sources([TupleBoard.play])._seen.values()]
    assert not [thing for thing in reached if "_pytest" in getattr(thing, "__name__", "")]


def test_a_tuple_board_is_solved():
    assert (
        mcts.search(TupleBoard((1, 1, 0, 0, 2, 0, 0, 0, 0), True), simulations=9999, early_stop=False).proven
        == 0
    )


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    if n == 0:
        return False
    return is_even(n - 1)


def halve(number, times):
    if times == 0:
        return 0.0 + number
    return halve(number / 2, times - 1)


def maybe_pair(n):
    return None if n % 2 else (n, 0.5)


def mixture(bits, n):
    def twice(x):
        return 2 * x + n

    total = mcts.bit_count(bits) + mcts.lowest_bit(bits) + mcts.highest_bit(bits) + mcts.nth_bit(bits, n)
    total += (bits >> n + 60) % 1000 + (mcts.mix(bits) & 255) + (-n >> 1) + -n // 3 + -n % 5
    total += sum(cell for cell in NEIGHBOURS[n % 4]) + len(NEIGHBOURS[-1 - n % 2]) + int(LARGE_TABLE[-n])
    if (doubled := twice(n)) > 20 and n in {7, 8, 9}:
        total += doubled + max(twice(x) for x in range(n)) + n.bit_length()
    if (pair := maybe_pair(n)) is not None:
        total += pair[0] + int(float(n > 4))
    total += int(halve(1000, n))
    room = mcts.scratch(4)
    room[n % 4] = is_odd(n)
    return total + int(room[n % 4])


STEPS = [(1, 0xFEFEFEFEFEFEFEFE), (-1, 0x7F7F7F7F7F7F7F7F)]
ODDS = [(1, 0.25), (2, 0.75)]


def weighed(number, bonus=0, *, handicap=0, scale):
    return (number + 10 * bonus - handicap) * scale


def idioms(bits, n):
    cells, found = (n % 2, n % 3, n % 5), []
    if n > 99:
        raise ValueError(f"{n!r} is {n:.2f}")
    for step, mask in STEPS:
        found += [step * mcts.bit_count(bits & mask)]
    total = weighed(n, 2, scale=3) + weighed(n, handicap=1, scale=2) + sum(found) + sum(list(Mark))
    total += 2 * any(cells) + 4 * all([cell < 2 for cell in cells]) + 8 * all(cells)  # noqa: C419
    for item in reversed(cells):
        total = 3 * total + item
    for item in reversed(range(1, n, 3)):
        total = 2 * total + item
    return (
        9 * total + 3 * max(range(3), key=lambda at: cells[at]) + min(range(3), key=lambda at: (cells[at], n))
    )


def descent(n, step, flag=False):
    if n <= 0:
        return step + flag
    return step + descent(n - 3, 5, True) + descent(n - 4, step=2) + descent(n - 5, n, flag)


def recursion(bits, n):
    return descent(n, 1) + descent(n, bits & 7, False)


class Span(NamedTuple):
    whole: int
    part: int


def helper_tuples(bits, n):
    part = 0
    span = Span(bits, part)
    for shift in range(n):
        part |= bits >> shift
        span = Span(bits, part)
    other = Span(n, 1) if n % 2 else span
    return mcts.bit_count(span.part) + mcts.bit_count(other.whole)


def last_set(bits, n):
    last = None
    for at in range(n):
        if bits >> at & 1:
            last = at
    return last


def scalars(bits, n):
    low = bits & 255
    total = int(-n / 4) + int(n > 5) + int(low) + min(low, n, 7) + max(n - 6, 0.5) + max(-n, -3)
    return total + min(n, math.nan) + math.isnan(max(math.nan, n)) + (bits >> 63) + (-n >> 2) + (n << 3)


LADDERS = {3: 11, 6: 17, -1: 5, 9: 18}
ROADS = {(0, 0): [1, 2], (0, 1): [], (1, 0): [0], (1, 1): [3, 2, 1]}
WINDS = {"north": (0, 1), "east": (1, 0), "south": (0, -1)}
WALLS = {(row, column) for row in range(20) for column in range(20) if (row + column) % 3}


def lookups(bits, n):
    total = LADDERS.get(n - 1, n) + 100 * (n in LADDERS) + len(LADDERS) + WINDS["south"][1]
    if n in LADDERS and LADDERS.get(n) is not None:
        total += LADDERS[n] * sum(foot * top for foot, top in LADDERS.items()) + sum(foot for foot in LADDERS)
    total += sum(ROADS[n % 2, n // 2 % 2]) + sum(n * x + y for x, y in WINDS.values())
    return 2 * total + ((n, mcts.bit_count(bits)) in WALLS) + Mark(n % 2) + Mark.CROSS.value


SIZES = [0, 2, 3]
CORNERS = sorted(WALLS)
LINES_THROUGH = [[line for line in LINES if cell in line] for cell in range(9)]


def constant_lists(bits, n):
    """These are stored as arrays, whose operators mean something else."""
    cells, more = (n % 2, n % 3, 1, n), SIZES.copy()
    more.append(n)
    facts = [
        bool(NEIGHBOURS[n % 4]),
        not SIZES[:1],
        NEIGHBOURS[n % 4] == [0, 2],
        CORNERS[n] != (0, 4),
        (n, n % 4) in CORNERS,
        cells[n % 2 : n % 2 + 2] == (1, 1),
        tuple(sorted(cells[:3])) in LINES,
    ]
    total = len(SIZES + SIZES) + sum(SIZES * 2 + [n]) + len((0,) * n) + sum(more) + SIZES.index(3)
    total += sum((*cells[: n % 4], 7, *cells[n % 4 + 1 :])) + sum(a * c for a, _, c in LINES_THROUGH[n % 9])
    total += int((np.arange(3) + np.array(SIZES)).sum() + np.zeros(2, dtype=int).sum())
    for fact in facts:
        total = 2 * total + fact
    return total


def evens_then_odds(n):
    yield from range(0, n, 2)
    for last in (n, n + 3):
        if last > 4:
            yield from [odd for odd in range(last) if odd % 2]
    yield from multiples(n)


def multiples(n):
    yield from (n, 2 * n)


def iterators(bits, n):
    cells = (n % 2, n % 3, n % 5)
    total = next((at for at in range(9) if cells[at] > 1 or at == 2), -1) + next(
        i for i in range(99) if i > n
    )
    total += next((at for at in range(3) if cells[at] > 2), -5) + max(range(n), default=-7)
    total += min((cell for cell in cells if cell), key=lambda cell: -cell, default=9) + math.prod(cells)
    total += 100 * len({cell % 2 for cell in cells if cell})
    total += sum(map(abs, (n, -2))) + len(list(filter(None, cells))) + sum(filter(is_odd, cells))
    total += sum(at * a * b for at, (a, b) in enumerate(zip(cells, SIZES, strict=True), start=1))
    for item in itertools.chain(evens_then_odds(n), cells):
        total = (3 * total + item) % 1_000_003
    pairs = itertools.chain(itertools.product(range(n), cells), itertools.combinations(cells, 2))
    for a, b in itertools.chain(pairs, itertools.pairwise(cells)):
        total = (3 * total + a - 2 * b) % 1_000_003
    return total + sum(a - b * c for a, b, c in itertools.product(cells, repeat=3))


def maybe_number(n):
    return None if n % 3 == 0 else n % 2


def arrays_and_nones(bits, n):
    board = (np.arange(9) * n % 4).reshape(3, 3)
    total = int(np.trace(board) + 7 * board.diagonal().max() + 50 * board.all(axis=0).sum())
    total = 4 * total + int(np.any(board > 2, axis=1).sum())
    return 4 * total + (1 if maybe_number(n) else 0) + 2 * (not maybe_pair(n))


@mcts.compiled
class MixedRewards(NamedTuple):
    total: int = 0
    rolls: int = 0

    def player(self):
        return mcts.CHANCE if self.rolls % 2 else 0

    def legal_actions(self):
        return Mark

    def chance_outcomes(self):
        return ODDS

    def play(self, action):
        rolls = None
        for _ in range(action + 1):
            rolls = self.rolls + 1
        return MixedRewards(self.total + action, rolls)

    def rewards(self):
        if self.rolls < 4:
            return None
        if self.total == 3:
            return [1, 0]
        if self.total == 4:
            return tuple(int(player == 1) for player in range(2))
        if self.total == 2:
            return [self.total > player for player in (1, 2)]
        return [0.5 for _ in range(2)] if self.total == 5 else (0.25, 0)


def test_rewards_may_take_another_form_on_each_branch():
    assert check_game(MixedRewards(), games=50, seconds=2).compiled


@pytest.mark.parametrize(
    "function",
    [
        mixture,
        idioms,
        scalars,
        recursion,
        helper_tuples,
        last_set,
        lookups,
        constant_lists,
        iterators,
        arrays_and_nones,
    ],
)
def test_functions_agree_with_python(function):
    fast, rng = mcts.compile_function(function), random.Random(1)
    for _ in range(500):
        bits, n = rng.getrandbits(rng.choice([0, 5, 64])) & rng.getrandbits(64), rng.randrange(12)
        assert fast(bits, n) == function(bits, n)


class Counter(NamedTuple):
    count: int = 1
    moves: int = 0

    def player(self):
        return 0

    def legal_actions(self):
        return (1, 2)

    def play(self, action):
        return type(self)(self.count + action, self.moves + 1)

    def rewards(self):
        return (self.count % 2, 0) if self.moves == 8 else None


SEEN = {1: 1}


class ChangesDict(Counter):
    def play(self, action):
        SEEN[action] = action
        return ChangesDict(self.count + SEEN[action], self.moves + 1)


def test_a_game_is_compiled_anew_when_a_dict_that_it_reads_changes():
    prizes = {1: 0.25, 2: 0.75}

    @mcts.compiled
    class Prize(Counter):
        def legal_actions(self):
            yield from prizes

        def rewards(self):
            return (prizes[self.count - 1], 0) if self.moves else None

    assert mcts.search(Prize(), simulations=50).action == 2
    prizes[1] = 1.0
    assert mcts.search(Prize(), simulations=50).action == 1


def shuffled(count):
    return random.Random(count).randrange(5)


class CallsLibrary(Counter):
    def play(self, action):
        return CallsLibrary(shuffled(self.count), self.moves + 1)


class Overflows(Counter):
    def play(self, action):
        return Overflows(self.count * 1_000_003 + action, self.moves + 1)


class OverflowsOnTheWay(Counter):
    def play(self, action):
        return OverflowsOnTheWay((self.count + 2**40) ** 2 % 1001, self.moves + 1)


class Halves(Counter):
    def play(self, action):
        return Halves(self.count / 2, self.moves + 1)


class SharesOut(Counter):
    def rewards(self):
        shares = [0, 0]
        shares[0] = self.count / 1000
        return shares if self.moves == 8 else None


class NamedMoves(Counter):
    def legal_actions(self):
        return ["left", "right"]


class HoldsList(Counter):
    pass


class ChangesArray(NamedTuple):
    board: np.ndarray = np.zeros(3)

    def player(self):
        return 0

    def legal_actions(self):
        return np.flatnonzero(self.board == 0)

    def play(self, action):
        self.board[action] = 1
        return ChangesArray(self.board)

    def rewards(self):
        return (1, 0) if self.board.all() else None


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (ChangesDict(), r'(?s)test_natural_python.py", line \d+.*SEEN\[action\].*constant dict'),
        (CallsLibrary(), r"(?s)random.Random\(count\).randrange\(5\).*mcts.mix"),
        (Overflows(), "past the 64 bits"),
        (OverflowsOnTheWay(), "Compiled and interpreted results differ"),
        (Halves(), "must keep its annotated type"),
        (SharesOut(), r"(?s)shares\[0\] = .*\[0.0, 0.0\]"),
        (NamedMoves(), "actions are integers"),
        (HoldsList([1]), "field `count` holds a list"),
        (ChangesArray(), "in place"),
    ],
)
def test_what_cannot_be_compiled_says_where_and_what_to_change(state, message, unhurried):
    mcts.compiled(type(state))
    for _ in range(2):  # a failed check must not leave the code in the cache
        with pytest.raises(mcts.GameError, match=message):
            mcts.search(state, simulations=10)


def test_only_named_tuples_are_compiled():
    with pytest.raises(mcts.GameError, match=r"class Options\(NamedTuple\)"):
        mcts.compiled(Options)
