"""The compiled rules against published move counts."""

import re
from pathlib import Path

import pytest

import mcts
from games.chess import Chess
from games.chess.board import after
from games.chess.moves import MOST_MOVES, has_move, list_legal

DATA = Path(__file__).parents[2].parent / "shared" / "data" / "perft"
MOST_NODES = 6_000_000
needs_data = pytest.mark.skipif(not DATA.exists(), reason="the perft files are not here")


def count_leaves(board, depth):
    moves = mcts.scratch(MOST_MOVES)
    count = list_legal(board, moves)
    if has_move(board) != (count > 0):
        return -1
    if depth == 1:
        return count
    total = 0
    for index in range(count):
        total += count_leaves(after(board, int(moves[index])), depth - 1)
    return total


@pytest.fixture(scope="module")
def perft():
    compiled = mcts.compile_function(count_leaves)
    return lambda fen, depth: compiled(Chess.from_text(fen).board, depth)


def test_the_starting_position(perft):
    assert [perft("startpos", depth) for depth in range(1, 6)] == [20, 400, 8_902, 197_281, 4_865_609]


@needs_data
def test_the_standard_suite(perft):
    lines = (DATA / "standard.epd").read_text().splitlines()
    assert len(lines) == 128
    for line in lines:
        for depth, nodes in re.findall(r";D(\d+) (\d+)", line):
            if int(nodes) <= MOST_NODES:
                assert perft(line.split(";")[0], int(depth)) == int(nodes), line


@needs_data
def test_the_tricky_positions_of_standard_chess(perft):
    blocks = re.findall(
        r"^id (\S+)\s+epd (.+)\s+((?:perft .+\s*)+)", (DATA / "tricky.perft").read_text(), re.M
    )
    standard = [block for block in blocks if not block[0].startswith(("xfen", "asymmetrical"))]
    assert len(standard) == 13
    for name, epd, counts in standard:
        for depth, nodes in re.findall(r"perft (\d+) (\d+)", counts):
            if int(nodes) <= MOST_NODES:
                assert perft(epd, int(depth)) == int(nodes), name
