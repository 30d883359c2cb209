"""How a `Result` reads: at the Python prompt, in a notebook, and in the command line's panels."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from typing import Any

from mcts.actions import place_of
from mcts.game import SIMULTANEOUS, choices, player_count, successor
from mcts.notation import action_name

ROWS = 10
LINE_PLIES = 12


def as_text(result: Any) -> str:
    """A summary, a table of the best moves, and the main line."""
    aligned = []
    for heading, cells in columns(result, ROWS).items():
        width = max(map(len, [heading, *cells]))
        aligned.append([f"{cell:{'<' if heading == 'move' else '>'}{width}}" for cell in (heading, *cells)])
    table = ["  ".join(row) for row in zip(*aligned, strict=True)]
    return "\n".join([summary(result), *table, *_footnotes(result)])


def as_html(result: Any) -> str:
    """The same as `as_text`, for a notebook."""

    def row(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    table = columns(result, ROWS)
    body = "".join(row("td", cells) for cells in zip(*table.values(), strict=True))
    footnotes = "<br/>".join(map(html.escape, _footnotes(result)))
    return (
        f"<div><p><b>{html.escape(summary(result))}</b></p>"
        f"<table><thead>{row('th', table)}</thead><tbody>{body}</tbody></table><p>{footnotes}</p></div>"
    )


def summary(result: Any) -> str:
    """The move and its worth, on one line."""
    return f"Best move: {action_name(result.state, result.action)} ({verdict(result)})"


def verdict(result: Any) -> str:
    """What the position is worth to the mover, in words."""
    if result.proven is not None:
        return f"proven {worth(result, result)}"
    if result.value is None:
        return "not searched"
    return f"{value_name(result)} {worth(result, result)}"


def effort(result: Any) -> str:
    """How much was searched."""
    time = f"{result.seconds:.2f} s" if result.seconds >= 0.1 else f"{1000 * result.seconds:.1f} ms"
    return f"{result.simulations:,} simulation{'s' * (result.simulations != 1)} in {time}"


def columns(result: Any, rows: int, term: str | None = None) -> dict[str, list[str]]:
    """The table of the best moves, by heading. `term` heads a column for the policy's own term."""
    children = result.children[:rows]
    table = {
        "move": [action_name(result.state, child.action) for child in children],
        "visits": [f"{child.visits:,}" for child in children],
        value_name(result): [worth(result, child) for child in children],
    }
    if result.state.player() == SIMULTANEOUS:
        table["play"] = [f"{child.probability:.1%}" for child in children]
    if term:
        table[term] = ["-" if child.term is None else f"{child.term:.4f}" for child in children]
    return table


def value_name(result: Any) -> str:
    """What a value measures in this game."""
    return "win chance" if _is_win_or_lose(result.state) else getattr(result.state, "reward_name", "value")


def format_value(state: Any, value: float | None) -> str:
    """An expected reward; in a game that is won or lost, as a percentage in which a draw counts half."""
    if value is None:
        return "-"
    if _is_win_or_lose(state):
        worst, best = state.reward_range
        return f"{(value - worst) / (best - worst):.1%}"
    return f"{value:.4g}"


def worth(result: Any, node: Any) -> str:
    """The value of a `Child`, or of the `Result` itself; its exact outcome, where that is proven."""
    state = result.state
    if node.proven is None:
        return format_value(state, node.value)
    if _is_win_or_lose(state):
        worst, best = state.reward_range
        if outcome := {worst: "loss", best: "win", (worst + best) / 2: "draw"}.get(node.proven):
            if not node.plies or outcome == "draw":
                return outcome
            return f"{outcome} in {node.plies} {'ply' if node.plies == 1 else 'plies'}"
    return f"={format_value(state, node.proven)}"


def follow(state: Any, action: Any) -> Any:
    """The position after a move of the tree, or None where `state` does not tell.

    Where cards are hidden the move may come from another deal, and where all move at once it is one-sided.
    """
    if state.rewards() is not None or state.player() == SIMULTANEOUS:
        return None
    place = place_of(action, legal := choices(state))
    return None if place is None else successor(state, legal[place])


def line_names(state: Any, actions: Iterable[Any]) -> Iterator[str]:
    """The names of a line of play, as far as it can be followed from `state`."""
    for action in actions:
        after = follow(state, action)
        if after is not None or (state.rewards() is None and state.player() == SIMULTANEOUS):
            yield action_name(state, action)
        if after is None:
            return
        state = after


def main_line(result: Any) -> str:
    """The start of the line that the search expects."""
    return " ".join(line_names(result.state, result.pv[:LINE_PLIES]))


def _footnotes(result: Any) -> list[str]:
    more = len(result.children) - ROWS
    return [f"and {more:,} more"] * (more > 0) + [f"Main line: {main_line(result)}", effort(result)]


def _is_win_or_lose(state: Any) -> bool:
    usual_range = tuple(getattr(state, "reward_range", None) or ()) in ((0, 1), (-1, 1))
    return usual_range and player_count(state) > 1 and not hasattr(state, "reward_name")
