"""The search loop: select a path, expand it, evaluate its end, back the rewards up.

The way down needs no game states. It only writes moves on the trail, and the game plays them when it is
asked about the end. A state gets its node on its second visit, since most states never get one.
"""

import math

from mcts.core import hints, proofs, sharing
from mcts.core import records as r
from mcts.core.expansion import ask, node_for_deal, node_for_listing
from mcts.core.records import Choice, Path, Step, Tree, Worker
from mcts.core.tree import activate, add_node, is_active, next_seat, swap_halves, to_unit, widen_range
from mcts.game import CHANCE
from mcts.native import rng
from mcts.native.machine import FAILED, call_kernel, exchange, nanoseconds

# How a descent ends, besides with one of the game's answers.
_UNVALUED, _KNOWN, _NO_CHOICE, _BORROWED = -2, -3, -4, -5
_VISITS_A_RAVE_LEAF = 8  # RAVE updates every edge of a node at every visit, so nodes are dear
_BETWEEN_CLOCK_READINGS = 10_000  # nanoseconds
_BETWEEN_EARLY_STOP_CHECKS = 256  # simulations


def simulate(worker: Worker) -> int:
    """Run simulations until the budget ends or it is time to pause. Returns the reason."""
    tree = worker.tree[0]
    stride, countdown, now = 1, 1, nanoseconds(worker.desk.clock)
    while True:
        lanes = min(worker.lanes, worker.quota - worker.done)
        _lock(worker)
        if tree.full:
            swap_halves(tree)
        root = tree.nodes[tree.root]
        proven, exhausted = root.flags & r.SOLVED, root.visits >= r.MOST_VISITS
        _unlock(worker)
        if proven:
            return r.PROVEN
        if lanes <= 0 or exhausted or worker.stop[0]:
            return r.DONE

        for lane in range(lanes):
            path = worker.paths[lane]
            _lock(worker)
            path.answer = _descend(worker, path)
            _unlock(worker)
            if path.answer == _UNVALUED:
                path.answer = ask(worker, r.VALUE)
            path.plies, path.mover = worker.desk.plies, worker.desk.player
            if path.answer == FAILED or path.answer == _NO_CHOICE:
                return r.BROKEN if path.answer == FAILED else r.POLICY_FAILED
        if worker.batched and ask(worker, r.FLUSH) == FAILED:
            return r.BROKEN
        for lane in range(lanes):
            _lock(worker)
            trouble = _back_up(worker, worker.paths[lane])
            _unlock(worker)
            if trouble:
                return trouble
        worker.done += lanes

        countdown -= 1
        if countdown == 0:
            # Reading the clock costs as much as a tenth of a quick simulation.
            before, now = now, nanoseconds(worker.desk.clock)
            stride = countdown = min(2 * stride, 32) if now - before < _BETWEEN_CLOCK_READINGS else 1
            if 0 < worker.desk.deadline <= now:
                return r.DONE
        if (
            worker.early_stop
            and worker.done % _BETWEEN_EARLY_STOP_CHECKS < lanes
            and _is_decided(worker, now)
        ):
            return r.DONE
        if now >= worker.pause_at:
            return r.PAUSED


def _lock(worker: Worker) -> None:
    if worker.shares_tree:
        while exchange(worker.tree[0].lock, 1):
            pass


def _unlock(worker: Worker) -> None:
    if worker.shares_tree:
        exchange(worker.tree[0].lock, 0)


# Select and expand


def _descend(worker: Worker, path: Path) -> int:
    """Go down from the root to a state that has no node yet, or whose result is known."""
    tree, desk = worker.tree[0], worker.desk
    desk.reached, desk.trail.count, desk.plies, desk.rewards = -1, 0, 0, path.rewards
    path.depth, path.proof, path.leaf, path.epoch = 0, 0, 0, tree.epoch
    path.advance = min(tree.low, tree.middle) if worker.shares_tree or worker.lanes > 1 else 0.0
    node, dealt_arms = tree.root, 0
    while True:
        if tree.nodes[node].flags & r.JOINT:
            link = _choose_jointly(worker, path, node)
        else:
            link = _choose(worker, path, node, False, dealt_arms)
        if link <= 0:
            return _NO_CHOICE if link else _UNVALUED
        edge = tree.edges[link]
        path.proof = (
            proofs.proof_at(tree, node, link) if edge.child >= 0 else proofs.make_proof(-edge.child, 1)
        )
        if path.proof:
            return _KNOWN
        if path.depth >= r.MOST_DEPTH or 0 < worker.horizon <= path.depth:
            return _UNVALUED

        node = edge.child
        if node == 0 or worker.hidden:
            is_new = edge.visits <= (_VISITS_A_RAVE_LEAF if worker.rave else 1)
            if is_new and (worker.hidden or not worker.batched):
                return _UNVALUED
            _unlock(worker)  # priors may take as long as an evaluation
            answer = ask(worker, r.LIST_AND_VALUE if is_new else r.LIST)
            _lock(worker)
            if answer != r.ONGOING and answer != r.LISTED_AND_QUEUED:
                return answer
            if path.epoch != tree.epoch:
                return _UNVALUED
            node = edge.child  # another thread may have made it meanwhile
            node = node_for_deal(worker, node) if worker.hidden else node or node_for_listing(worker)
            if node == FAILED:
                return FAILED
            edge.child, dealt_arms = node, desk.moves.count if worker.hidden else 0
            if answer == r.LISTED_AND_QUEUED:
                path.leaf = node
                return r.QUEUED
        elif not is_active(tree, node):
            node = activate(tree, node)
            edge.child = node if node else edge.child
        if node == 0:
            return _UNVALUED

        flags = tree.nodes[node].flags
        if flags & r.SOLVED:
            path.proof = proofs.one_ply_earlier(tree.proofs[node])
            return _KNOWN
        if flags & r.SHARED and _is_on(path, node):
            return _UNVALUED
        if sharing.is_far_behind(tree, path.steps[path.depth - 1], node):
            sharing.catch_up(tree, path, path.steps[path.depth - 1], node)
            return _BORROWED


def _is_on(path: Path, node: int) -> bool:
    return any(path.steps[depth].node == node for depth in range(path.depth))


def _choose(worker: Worker, path: Path, node: int, joint: bool, dealt_arms: int) -> int:
    """Take one step from `node`, and return its edge. `dealt_arms` counts the moves open in this deal."""
    tree, desk = worker.tree[0], worker.desk
    header, choice = tree.nodes[node], worker.joint_choice if joint else worker.turn_choice
    player = desk.player if dealt_arms else header.player
    offsets, count, t = worker.in_order, header.count, header.visits
    choice.has_gaps = dealt_arms | header.flags & r.HAS_PROOFS
    if dealt_arms:
        offsets, count, t = worker.open_arms, dealt_arms, 0
        for arm in range(count):
            t += tree.edges[node + 1 + offsets[arm]].visits
    if player != CHANCE:
        if count > worker.widens_above and not joint:
            count = min(count, _width(worker, t, path.depth))
        if header.flags & r.HAS_PROOFS:
            offsets, count = worker.open_arms, min(count, proofs.list_unproven(tree, node, worker.open_arms))

    choice.first, choice.offsets, choice.count, choice.t, choice.depth = (
        node + 1,
        offsets,
        count,
        t,
        path.depth,
    )
    choice.probability = 1.0
    if count == 1:
        slot = node + 1 + offsets[0]
    elif player == CHANCE:
        slot = _roll(worker, choice)
    else:
        slot = call_kernel(choice.kernel, choice, r.CHOOSE)
        if slot == FAILED:
            return FAILED

    # The visit counts at once, so that other simulations under way see it as a loss and go elsewhere.
    edge, step = tree.edges[slot], path.steps[path.depth]
    edge.visits += 1
    header.visits += 1
    if path.advance:
        edge.total += path.advance
        header.total += path.advance
    step.node, step.edge, step.player, step.joint = node, slot, player, joint
    step.t, step.count, step.probability = t, count, choice.probability
    desk.trail.items[path.depth], desk.trail.weights[path.depth] = edge.action, player
    desk.keys[path.depth] = header.key
    path.depth = desk.trail.count = path.depth + 1
    return slot


def _width(worker: Worker, visits: int, depth: int) -> int:
    """Progressive widening. Where it came on by itself, the root still gets to try every move."""
    return 4 + (visits // 2 if depth == 0 and worker.widens_above else int(2 * math.sqrt(visits)))


def _roll(worker: Worker, choice: Choice) -> int:
    left, slot = rng.uniform(worker.desk.rng), 0
    for arm in range(choice.count):
        probability = worker.tree[0].priors[choice.first + choice.offsets[arm]]
        slot = choice.first + choice.offsets[arm] if probability > 0 else slot
        left -= probability
        if left < 0:
            break
    return slot


def _choose_jointly(worker: Worker, path: Path, node: int) -> int:
    """Each player chooses from their own node, blind to the others.

    The first player's edge leads to a node that only routes on the second's move, and so on. Returns the
    last of those edges, which leads to the next state; 0 if there is no room.
    """
    tree = worker.tree[0]
    link = 0
    for seat in range(tree.players):
        slot = _choose(worker, path, node, True, 0)
        if slot == FAILED:
            return FAILED
        if seat == 0:
            link = slot
        elif link:
            edge = tree.edges[link]
            router = (
                activate(tree, edge.child) if edge.child else add_node(tree, tree.nodes[node].count, seat, 0)
            )
            link = router + slot - node if router else 0
            if router:
                edge.child = router
                tree.edges[link].visits += 1
        node = next_seat(tree, node)
    return link


# Back up


def _back_up(worker: Worker, path: Path) -> int:
    """Credit each move of the path with its own player's reward. Returns what went wrong, if anything."""
    tree = worker.tree[0]
    if path.answer >= 0 and not _accept_rewards(worker, path):
        return r.BROKEN
    if path.epoch != tree.epoch:  # another thread swapped the halves meanwhile
        return 0
    if worker.horizon:
        _end_at_horizon(worker, path)
    proof = path.proof
    if proof:
        _copy_rewards(tree, path, proof)
    if worker.rave:
        hints.update_rave(worker, path)
    if worker.minimax:
        hints.update_minimax(worker, path)
    proof, below = proof if tree.has_proofs else 0, 0
    for depth in range(path.depth - 1, -1, -1):
        step = path.steps[depth]
        if tree.shares_values and below and not proof and sharing.knows_more(tree, step, below, 1):
            sharing.catch_up(tree, path, step, below)
        reward, below = path.rewards[max(step.player, 0)], step.node
        tree.edges[step.edge].total += reward - path.advance
        tree.nodes[step.node].total += reward - path.advance
        choice = worker.joint_choice if step.joint else worker.turn_choice
        if choice.remembers and step.player != CHANCE and _remember(tree, choice, step, reward) == FAILED:
            return r.POLICY_FAILED
        if proof:
            proof = 0 if step.joint else proofs.one_ply_earlier(proofs.prove(tree, step, proof))
        # Proven moves get no more visits, but the moves above must reckon with them.
        if exact := proof or proofs.fallback(tree, step):
            _copy_rewards(tree, path, exact)
    return 0


def _accept_rewards(worker: Worker, path: Path) -> bool:
    """Check the game's rewards, and keep them if the game ended in the tree."""
    tree, desk = worker.tree[0], worker.desk
    for player in range(tree.players):
        if path.answer == r.CUT:
            path.rewards[player], tree.guessed = tree.middle, tree.low > tree.high
        elif not tree.low <= (reward := path.rewards[player]) <= tree.high:
            if tree.declared or not abs(reward) < math.inf:
                return False
            path.advance = reward if tree.guessed else path.advance
            widen_range(tree, reward)
    if tree.shares_values:
        sharing.check_opposed(tree, path)
    if tree.players == 1 and path.answer <= r.PLAYED_OUT and path.rewards[0] > worker.best_reward:
        worker.best_reward, worker.best_line.count = path.rewards[0], desk.trail.count
        for at in range(desk.trail.count):
            worker.best_line.items[at] = desk.trail.items[at]
        if worker.plain and ask(worker, r.KEEP_LINE) == FAILED:
            return False
    if path.answer == r.FINISHED and not worker.hidden and path.epoch == tree.epoch:
        last, plies = path.steps[path.depth - 1], path.plies
        if plies and not (tree.declared and path.rewards[path.mover] >= tree.high):
            return False
        outcome = proofs.intern_outcome(tree, path.rewards)
        path.proof = proofs.make_proof(outcome, 1 + plies)
        if not plies and not last.joint:
            tree.edges[last.edge].child = -outcome
    return True


def _end_at_horizon(worker: Worker, path: Path) -> None:
    end = path.depth - 1 + proofs.plies_of(path.proof) if path.proof else path.depth + 1
    if end > worker.horizon:
        path.proof = proofs.make_proof(proofs.intern_outcome(worker.tree[0], worker.horizon_rewards), 1)


def _copy_rewards(tree: Tree, path: Path, proof: int) -> None:
    for player in range(tree.players):
        path.rewards[player] = proofs.reward_of(tree, proof, player)


def _remember(tree: Tree, choice: Choice, step: Step, reward: float) -> int:
    choice.first, choice.count, choice.t = step.edge, step.count, step.t
    choice.reward, choice.probability = to_unit(tree, reward), step.probability
    return call_kernel(choice.kernel, choice, r.REMEMBER)


def _is_decided(worker: Worker, now: int) -> bool:
    """Whether the most-visited move leads by more than the simulations that are left.

    Where means choose the move, no other may be within reach of its mean either.
    """
    tree = worker.tree[0]
    left = float(worker.quota - worker.done)
    if worker.desk.deadline:
        left = min(left, worker.done * (worker.desk.deadline - now) / max(now - worker.began, 1))
    most, second, mean, rivals_hope = 0, 0, -math.inf, -math.inf
    for slot in range(tree.root + 1, tree.root + 1 + tree.nodes[tree.root].count):
        edge, proof = tree.edges[slot], proofs.proof_at(tree, tree.root, slot)
        if proof and proofs.reward_of(tree, proof, tree.nodes[tree.root].player) > tree.low:
            return False  # it competes by value, not by visits
        if not proof and edge.visits:
            visits, value = edge.visits, to_unit(tree, edge.total / edge.visits)
            if visits > most:
                most, visits, mean, value = visits, most, value, mean
            second, rivals_hope = max(second, visits), max(rivals_hope, value + 1 / math.sqrt(visits + 1))
    return most - second > left and (worker.final == r.BY_VISITS or rivals_hope < mean)
