"""Finding a move among others, where a move may be any object."""

from typing import Any

from mcts.conformance import snapshot


def place_of(action: Any, actions: list[Any]) -> int | None:
    """Where `action` stands. An array, or an object that is equal only to itself, is known by its content."""
    try:
        return actions.index(action)
    except ValueError:  # also what comparing arrays raises
        content = snapshot(action)
        return next((at for at, other in enumerate(actions) if content and snapshot(other) == content), None)


def child_for(result: Any, action: Any) -> Any:
    """The `Child` of a `Result` that has this move, or None."""
    place = place_of(action, [child.action for child in result.children])
    return None if place is None else result.children[place]
