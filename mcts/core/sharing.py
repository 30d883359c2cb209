"""What a move learns from the other ways into its node (Czech, Korus and Kersting 2021).

A node sums the rewards of one player only. That tells the mover above it enough if there is no other player,
or one who loses what the first gains.
"""

from mcts.core.proofs import proof_at, reward_of
from mcts.core.records import SHARED, Path, Step, Tree
from mcts.game import CHANCE

_FAR_BEHIND = 4
_ROUNDING = 1e-6


def check_opposed(tree: Tree, path: Path) -> None:
    """Stop sharing once two players' rewards do not add up to `low + high`."""
    if (
        tree.players == 2
        and abs(path.rewards[0] + path.rewards[1] - 2 * tree.middle) * tree.scale > _ROUNDING
    ):
        tree.shares_values = False


def knows_more(tree: Tree, step: Step, node: int, times: int) -> bool:
    """Whether `node` has had over `times` the visits of the step that leads to it."""
    header = tree.nodes[node]
    is_usable = tree.shares_values != 0 and header.flags & SHARED != 0 and not step.joint
    return is_usable and header.visits > times * tree.edges[step.edge].visits


def is_far_behind(tree: Tree, step: Step, node: int) -> bool:
    """Whether an outcome of chance learns more from `node` as it stands than from a simulation below it."""
    return step.player == CHANCE and knows_more(tree, step, node, _FAR_BEHIND)


def catch_up(tree: Tree, path: Path, step: Step, node: int) -> None:
    """Set the path's rewards to those in range that bring the step's mean nearest to that of `node`."""
    edge, header, mover = tree.edges[step.edge], tree.nodes[node], max(step.player, 0)
    mean = header.total / header.visits
    if header.player >= 0 and (best := proof_at(tree, node, node)):
        mean = max(mean, reward_of(tree, best, header.player))
    if max(header.player, 0) != mover:
        mean = 2 * tree.middle - mean
    reward = min(max(mean * edge.visits - edge.total, tree.low), tree.high)
    path.rewards[mover], path.rewards[1 - mover] = reward, 2 * tree.middle - reward
