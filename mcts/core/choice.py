"""Makes a kernel of a policy: it shows the policy each arm, then takes the best or samples one."""

import math
from collections.abc import Callable
from typing import Any

from mcts.core.records import CHOOSE, EXPLAIN, TABLE_SIZE, TABULATE, Choice, Tables
from mcts.core.tree import to_unit
from mcts.native import rng
from mcts.native.machine import FAILED, either, load_state, prefetch
from mcts.policies.arm import Arm, Pull

NO_HINTS, RAVE_HINTS, MINIMAX_HINTS = range(3)

_Terms = tuple[float, float, float, float]


def _tabulate(tables: Tables) -> None:
    for n in range(TABLE_SIZE):
        tables.log[n] = math.log(max(n, 1))
        tables.root_log[n], tables.inverse_root[n] = math.sqrt(tables.log[n]), 1 / math.sqrt(max(n, 1))


def _common_terms(choice: Choice, t: int) -> _Terms:
    """What all arms have in common: `log(t)`, its root, and the factor and shift from rewards to 0..1."""
    tree, tables = choice.tree[0], choice.tables[0]
    if t < TABLE_SIZE:
        return tables.log[t], tables.root_log[t], tree.scale, to_unit(tree, 0.0)
    return math.log(t), math.sqrt(math.log(t)), tree.scale, to_unit(tree, 0.0)


def _inverse_root(tables: Tables, n: int) -> float:
    return tables.inverse_root[n] if n < TABLE_SIZE else 1 / math.sqrt(n)


def _pick_among_ties(choice: Choice, ties: int) -> int:
    return choice.ties[rng.below(choice.rng[0], ties)] if ties else FAILED


def policy_kernel(cls: Any, hints: int) -> Callable[[Choice, int], int]:
    """The kernel for a policy class. It answers CHOOSE with the slot of the arm to pull."""
    samples = hasattr(cls, "log_weight")
    rate = cls.log_weight if samples else cls.score
    remembers = hasattr(cls, "remember")
    rave, minimax = hints == RAVE_HINTS, hints == MINIMAX_HINTS
    sweeps = getattr(cls, "tries_each_arm_first", True) and not samples and not rave

    def arm_at(choice: Choice, slot: int, terms: _Terms) -> Arm:
        log_t, root_log_t, scale, shift = terms
        tree, t, k = choice.tree[0], choice.t, choice.count
        edge, node = tree.edges[slot], tree.nodes[choice.first - 1]
        visits = edge.visits
        mean = edge.total * scale / visits + shift if visits else 0.5
        if rave:
            # The schedule of Gelly and Silver (2011). The hint counts as the first visit.
            seen = tree.hint_visits[slot]
            trust = seen / (visits + seen + choice.hint_weight * visits * seen + 1e-9)
            mean += trust * (tree.hints[slot] - mean)
            visits, t = visits + 1, t + k
        if minimax and visits:
            mean += choice.hint_weight * (tree.hints[slot] - mean)
        return Arm(
            mean,
            max(visits, 1) if sweeps else visits,
            t,
            k,
            log_t,
            root_log_t,
            _inverse_root(choice.tables[0], visits),
            tree.priors[slot] if tree.has_priors else 1 / k,
            tree.memories[slot] if remembers else 0.0,
            node.total * scale / node.visits + shift if node.visits else 0.5,
            choice.depth,
            choice.rng[0],
        )

    def rate_each(choice: Choice, policy: Any, has_gaps: bool) -> tuple[float, float, int]:
        """Fills `scores`. Returns the two greatest, and the slot of the first."""
        best, second, best_slot = -math.inf, -math.inf, 0
        terms = _common_terms(choice, choice.t + choice.count if rave else choice.t)
        for arm in range(choice.count):
            slot = choice.first + (choice.offsets[arm] if has_gaps else arm)
            edges = choice.tree[0].edges
            prefetch(edges[edges[slot].child])  # one of these is read next
            if sweeps and not edges[slot].visits:
                score = math.inf
            else:
                score = rate(policy, arm_at(choice, slot, terms))
            choice.scores[arm] = score
            lesser = best if best < score else score
            second = lesser if lesser > second else second
            best_slot = either(score > best, slot, best_slot)
            best = score if score > best else best
        return best, second, best_slot

    def rate_arms(choice: Choice, policy: Any) -> tuple[float, float, int]:
        # Two calls, so that the usual one is compiled without the offsets.
        return rate_each(choice, policy, True) if choice.has_gaps else rate_each(choice, policy, False)

    def weigh_arms(choice: Choice, policy: Any) -> float:
        """Fills `scores` with weights, and returns their sum."""
        best, total = rate_arms(choice, policy)[0], 0.0
        for arm in range(choice.count):
            choice.scores[arm] = math.exp(choice.scores[arm] - best)
            total += choice.scores[arm]
        return total

    def sample(choice: Choice, policy: Any) -> int:
        total = weigh_arms(choice, policy)
        if not total >= 1:
            return FAILED
        target, running, chosen = rng.uniform(choice.rng[0]) * total, 0.0, 0
        for arm in range(choice.count - 1):
            running += choice.scores[arm]
            chosen += running <= target
        choice.probability = choice.scores[chosen] / total
        return choice.first + choice.offsets[chosen]

    def take_best(choice: Choice, policy: Any) -> int:
        # Candidates are gathered without a branch, which the processor could not predict.
        ties = 0
        if sweeps and choice.t < choice.count:
            for arm in range(choice.count):
                slot = choice.first + choice.offsets[arm]
                choice.ties[ties] = slot
                ties += choice.tree[0].edges[slot].visits == 0
            return _pick_among_ties(choice, ties)
        best, second, slot = rate_arms(choice, policy)
        if best > second:
            return slot
        for arm in range(choice.count):
            choice.ties[ties] = choice.first + choice.offsets[arm]
            ties += choice.scores[arm] == best
        return _pick_among_ties(choice, ties)

    def explain(choice: Choice, policy: Any) -> None:
        """Fills `scores` with each arm's probability, or its bias."""
        total = weigh_arms(choice, policy) if samples else rate_arms(choice, policy)[0]
        terms = _common_terms(choice, 0)
        for arm in range(choice.count):
            if samples:
                choice.scores[arm] /= total
            else:
                choice.scores[arm] -= arm_at(choice, choice.first + choice.offsets[arm], terms).mean

    def kernel(choice: Choice, request: int) -> int:
        policy = load_state(choice.settings, cls)
        if request == CHOOSE:
            return sample(choice, policy) if samples else take_best(choice, policy)
        if request == TABULATE:
            _tabulate(choice.tables[0])
        elif request == EXPLAIN:
            explain(choice, policy)
        elif remembers:
            memories = choice.tree[0].memories
            pull = Pull(choice.reward, memories[choice.first], choice.probability, choice.t, choice.count)
            memories[choice.first] = policy.remember(pull)
        return 0

    return kernel
