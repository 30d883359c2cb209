"""Exact results. A proof packs an outcome (a finished game's rewards) with the plies that it takes."""

from typing import Any

from mcts.bits import mix
from mcts.core.records import HAS_PROOFS, OUTCOME_BUCKETS, SOLVED, Step, Tree
from mcts.game import CHANCE

_PLY_BITS = 15
_MOST_PLIES = (1 << _PLY_BITS) - 1


def make_proof(outcome: int, plies: int) -> int:
    """0 stands for no proof."""
    return outcome << _PLY_BITS | min(plies, _MOST_PLIES) if outcome else 0


def plies_of(proof: int) -> int:
    """How long the game lasts."""
    return proof & _MOST_PLIES


def outcome_of(proof: int) -> int:
    """How the game ends."""
    return proof >> _PLY_BITS


def reward_of(tree: Tree, proof: int, player: int) -> float:
    """What a proof gives a player."""
    return tree.outcomes[outcome_of(proof) * tree.players + player]


def one_ply_earlier(proof: int) -> int:
    """A node's proof, as that of the move which leads to it."""
    return make_proof(outcome_of(proof), plies_of(proof) + 1)


def proof_at(tree: Tree, node: int, slot: int) -> int:
    """An edge's proof. A node's proofs are set up only when it gets its first."""
    return tree.proofs[slot] if tree.nodes[node].flags & HAS_PROOFS else 0


def intern_outcome(tree: Tree, rewards: Any) -> int:
    """The number of the outcome with these rewards, or 0 if there is no room for another."""
    blend = 0.0
    for player in range(tree.players):
        blend = blend * 3.7 + rewards[player]
    bucket = mix(int(blend * 1048576.0 % 1e18)) & (OUTCOME_BUCKETS - 1)
    outcome = tree.outcome_buckets[bucket]
    known = 0 < outcome < tree.outcome_count
    for player in range(tree.players):
        known = known and tree.outcomes[outcome * tree.players + player] == rewards[player]
    if known:
        return outcome
    if tree.outcome_count == tree.outcome_room:
        return 0
    outcome = tree.outcome_buckets[bucket] = tree.outcome_count
    tree.outcome_count += 1
    for player in range(tree.players):
        tree.outcomes[outcome * tree.players + player] = rewards[player]
    return outcome


def is_better(tree: Tree, proof: int, other: int, player: int) -> bool:
    """The greater reward; for equal rewards, the sooner win or the later loss."""
    if not other:
        return True
    reward, rival = reward_of(tree, proof, player), reward_of(tree, other, player)
    if reward != rival:
        return reward > rival
    return plies_of(proof) < plies_of(other) if reward >= tree.middle else plies_of(proof) > plies_of(other)


def prove(tree: Tree, step: Step, proof: int) -> int:
    """Give the step's move its proof. Returns the node's own proof if that settles it, else 0.

    Until then, the node's slot holds the best proof of its moves.
    """
    node, header = step.node, tree.nodes[step.node]
    moves = range(node + 1, node + 1 + header.count)
    if not header.flags & HAS_PROOFS:
        header.flags |= HAS_PROOFS
        for slot in range(node, moves.stop):
            tree.proofs[slot] = 0
    tree.proofs[step.edge] = proof
    if header.player == CHANCE:
        tree.proofs[node] = _common_proof(tree, node)
        settled = tree.proofs[node] != 0
    else:
        if is_better(tree, proof, tree.proofs[node], header.player):
            tree.proofs[node] = proof
        # The greatest reward seen so far need not be the greatest possible.
        wins = tree.declared != 0 and reward_of(tree, proof, header.player) >= tree.high
        settled = wins or all(tree.proofs[slot] for slot in moves)
    if settled:
        header.flags |= SOLVED
    return tree.proofs[node] if settled else 0


def fallback(tree: Tree, step: Step) -> int:
    """The proof of a move that the step's player would rather make than the one taken, or 0."""
    best, edge = proof_at(tree, step.node, step.node), tree.edges[step.edge]
    return best if best and reward_of(tree, best, step.player) * edge.visits > edge.total else 0


def _common_proof(tree: Tree, node: int) -> int:
    """Chance proves something only if all its outcomes agree."""
    longest = tree.proofs[node + 1]
    for slot in range(node + 1, node + 1 + tree.nodes[node].count):
        proof = tree.proofs[slot]
        if not proof:
            return 0
        for player in range(tree.players):
            if reward_of(tree, proof, player) != reward_of(tree, longest, player):
                return 0
        longest = proof if plies_of(proof) > plies_of(longest) else longest
    return longest


def list_unproven(tree: Tree, node: int, offsets: Any) -> int:
    """Write the offsets of the moves about which there is something to learn, and count them."""
    count = 0
    for at in range(tree.nodes[node].count):
        offsets[count] = at
        count += tree.proofs[node + 1 + at] == 0
    return max(count, 1)  # another thread may just have proven the last
