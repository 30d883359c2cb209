"""One search for `mcts analyse`, and its report."""

from __future__ import annotations

from typing import Any

from rich.console import Console, RenderableType
from rich.text import Text
from rich.tree import Tree

from mcts import display
from mcts.catalog import AgentSpec
from mcts.cli import board, thinking
from mcts.cli.common import FAINT
from mcts.cli.history import History
from mcts.game import CHANCE, SIMULTANEOUS
from mcts.notation import action_name, move_names

TREE_WIDTH = 3
_WIDEST_PANEL = 72


class Analysis:
    """Searches the last position of a history, for the seat that chooses there."""

    def __init__(self, history: History, seat: str | None, spec: AgentSpec, rows: int) -> None:
        self._history = history
        self._state = history.state
        self._seat = _chooser(self._state, seat)
        self._spec = spec
        self._rows = rows
        self._term: str | None = None
        self._player: Any = None  # kept, since the result reads its tree
        self._result: Any = None

    def run(self, console: Console, budget: thinking.Budget, seed: int | None) -> None:
        """Search, with a live panel. Ctrl-C keeps the latest result."""
        player = self._player = self._spec.build(seed)
        if thinking.is_tree_search(player):
            is_sampled = hasattr(player.policy_for(self._state), "log_weight")
            self._term = "probability" if is_sampled else "bias"

        def show(result: Any) -> RenderableType:
            self._result = result
            return thinking.waiting("Searching") if result is None else self._panel()

        budget = budget.unless_set_by(self._spec)
        try:
            self._result = thinking.think(console, player, self._state, self._seat, budget, seed or 0, show)
        except KeyboardInterrupt:
            if self._result is None:
                raise
        finally:
            if hasattr(player, "close"):
                player.close()

    def show(self, console: Console, depth: int) -> None:
        """Print the board, the table of moves and the top of the tree."""
        result = self._result
        console.print(board.draw(console, self._state, self._seat, self._history.previous), soft_wrap=True)
        console.print()
        if not thinking.is_result(result):
            console.print(Text(f"Best move: {action_name(self._state, result)}", "bold"))
            return
        console.print(self._panel(), width=min(console.width, _WIDEST_PANEL))
        if depth:
            tree = Tree(Text("The top of the tree", "bold"), guide_style=FAINT)
            self._grow(tree, result.state, result.tree(depth, TREE_WIDTH), self._seat)
            console.print(tree)
        console.print(Text(f"\n{display.summary(result)}", "bold"))

    def as_json(self) -> dict[str, Any]:
        """The `Result`'s fields. A player that only names a move leaves the others empty."""
        result = self._result
        numbers = ("value", "simulations", "proven", "plies", "seconds")
        if not thinking.is_result(result):
            action = action_name(self._state, result)
            empty = dict.fromkeys(numbers)
            return {"action": action, **empty, "player": self._seat, "pv": [action], "children": []}
        fields = ("visits", "value", "proven", "plies", "probability", "prior", "term")
        return {
            "action": action_name(result.state, result.action),
            **{name: getattr(result, name) for name in numbers},
            "player": self._seat,
            "pv": list(display.line_names(result.state, result.pv)),
            "children": [
                {"action": action_name(result.state, child.action)}
                | {name: getattr(child, name) for name in fields}
                for child in result.children
            ],
        }

    def _panel(self) -> RenderableType:
        title = f"{board.seat_name(self._state, self._seat)} to move"
        return thinking.search_panel(self._result, title, self._rows, self._term)

    def _grow(self, tree: Tree, state: Any, children: Any, seat: int) -> None:
        for child in children:
            if not child.visits:
                continue
            details = f"{display.worth(self._result, child)} for {board.seat_name(state, seat)}"
            label = Text.assemble(
                (action_name(state, child.action), "bold"),
                f"  {child.visits:,} visit{'s' * (child.visits != 1)}",
                (f"  {details}" if state.player() != CHANCE else "  by chance", FAINT),
            )
            branch = tree.add(label)
            if child.children and (after := display.follow(state, child.action)) is not None:
                self._grow(branch, after, child.children, seat if after.player() < 0 else after.player())


def _chooser(state: Any, seat: str | None) -> int:
    if state.rewards() is not None:
        raise ValueError("the game is over, so there is nothing to search")
    mover = state.player()
    if mover == CHANCE:
        outcomes = ", ".join(list(move_names(state))[:20])
        raise ValueError(f"chance moves next; add its outcome to --moves: {outcomes}")
    wanted = None if seat is None else board.seat_number(state, seat)
    if mover == SIMULTANEOUS:
        return wanted or 0
    if wanted not in (None, mover):
        raise ValueError(f"it is {board.seat_name(state, mover)}'s turn, so --seat {seat} has no move")
    return mover
