"""A search's result as UCI lines."""

from collections.abc import Iterator, Sequence
from typing import Any

from games.chess import Chess
from games.chess.engine import centipawns
from games.chess.notation import to_move

_DRAWS_WHEN_LEVEL = 0.35


def _line(state: Chess, actions: Sequence[int]) -> list[str]:
    return [to_move(action, (state.ply + index) & 1).uci() for index, action in enumerate(actions)]


def _score(child: Any) -> str:
    if child.proven == 1:
        return f"mate {(child.plies + 1) // 2}"
    if child.proven == 0:
        return f"mate -{child.plies // 2}"
    return f"cp {centipawns(child.value)}"


def _wdl(child: Any) -> str:
    """Per mille, with the move's value as their expected score."""
    share = _DRAWS_WHEN_LEVEL if child.proven is None else 1
    draws = share * 4 * child.value * (1 - child.value)
    wins, losses = round(1000 * (child.value - draws / 2)), round(1000 * (1 - child.value - draws / 2))
    return f"{wins} {1000 - wins - losses} {losses}"


def info_lines(result: Any, nodes: int, seconds: float, lines: int, show_wdl: bool) -> Iterator[str]:
    """One line for each of the best moves that has a value."""
    totals = f"nodes {nodes} nps {round(nodes / max(seconds, 0.001))} time {round(1000 * seconds)}"
    depth = max(nodes.bit_length() - 1, 1)
    valued = [child for child in result.children if child.value is not None][:lines]
    for rank, child in enumerate(valued, 1):
        wdl = f" wdl {_wdl(child)}" if show_wdl else ""
        yield (
            f"info depth {depth} seldepth {len(child.pv)} multipv {rank} score {_score(child)}{wdl} {totals}"
            f" pv {' '.join(_line(result.state, child.pv))}"
        )
    if not valued:
        yield f"info depth {depth} {totals}"


def best_move(state: Chess, line: Sequence[int]) -> str:
    """Names the line's first move, and the reply to ponder on if it has one."""
    return "bestmove " + (" ponder ".join(_line(state, line[:2])) or "0000")
