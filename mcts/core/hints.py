"""Second estimates of a move's value, which a policy sees blended into its mean."""

from mcts.core.records import RAVE_BUCKETS, Path, Worker
from mcts.core.tree import to_unit


def _bucket(action: int, player: int, players: int) -> int:
    """Small actions never collide; large ones are folded."""
    number = action * players + player
    return (number + (number >> 13) * 2477 + (number >> 26) * 5009 + (number >> 45) * 3331) & (
        RAVE_BUCKETS - 1
    )


def update_rave(worker: Worker, path: Path) -> None:
    """At each node of the path, credit every move that its player made there or at any time later."""
    tree, trail = worker.tree[0], worker.desk.trail
    worker.stamp += 1
    for depth in range(trail.count - 1, -1, -1):
        player = int(trail.weights[depth])
        if player < 0:
            continue
        worker.played_later[_bucket(trail.items[depth], player, tree.players)] = worker.stamp
        if depth < path.depth:
            node, reward = path.steps[depth].node, to_unit(tree, path.rewards[player])
            for slot in range(node + 1, node + 1 + tree.nodes[node].count):
                bucket = _bucket(tree.edges[slot].action, player, tree.players)
                played = 1.0 * (worker.played_later[bucket] == worker.stamp)
                seen = tree.hint_visits[slot] + played
                tree.hint_visits[slot] = seen
                tree.hints[slot] += played * (reward - tree.hints[slot]) / (seen + 1)


def update_minimax(worker: Worker, path: Path) -> None:
    """Keep at each edge the minimax of the evaluations below it (Lanctot et al. 2014). Two players."""
    tree = worker.tree[0]
    first_players = to_unit(tree, path.rewards[0])
    for depth in range(path.depth - 1, -1, -1):
        step = path.steps[depth]
        value = 1 - first_players if step.player else first_players
        if tree.edges[step.edge].visits > 1 and abs(tree.hints[step.edge] - value) < 1e-7:
            return
        tree.hints[step.edge] = value
        for slot in range(step.node + 1, step.node + 1 + tree.nodes[step.node].count):
            value = max(value, tree.hints[slot] * (tree.edges[slot].visits > 0))
        first_players = 1 - value if step.player else value
