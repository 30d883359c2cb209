"""The memory that the loop, a policy and a game share with one another and with Python."""

from ctypes import c_double, c_float, c_int8, c_int32, c_int64, c_uint8, c_uint16, c_uint32

from mcts.game import MOST_PLAYERS
from mcts.native.machine import Buffer, Clock, Record, pointer_to
from mcts.native.rng import Rng

MOST_DEPTH = 30_000
MOST_VISITS = 4_000_000_000
MOST_OUTCOMES = 65_535
OUTCOME_BUCKETS = 1024
LINE_ROOM = 16_384
RAVE_BUCKETS = 8192
TABLE_SIZE = 1 << 17
APART = 128  # bytes between what two threads write, so that no cache line passes back and forth

# What the loop asks of a game. Each first plays the trail's new moves.
LIST, VALUE, LIST_AND_VALUE, PARK, FLUSH, KEEP_LINE = range(6)

# What a game answers.
ONGOING, FINISHED, PLAYED_OUT, EVALUATED, CUT, QUEUED, LISTED_AND_QUEUED = range(7)

# What the loop asks of a policy.
CHOOSE, REMEMBER, EXPLAIN, TABULATE = range(4)

# What Python asks of the loop, and why the loop returns.
SIMULATE, START, FOLLOW, SUMMARISE = range(4)
PAUSED, DONE, PROVEN, BROKEN, POLICY_FAILED, TOO_WIDE = range(6)

# Node flags.
SOLVED, HAS_PROOFS, MOVED, JOINT, SHARED = 1, 2, 4, 8, 16

# Which move is played in the end.
BY_VISITS, BY_MEAN, BY_BOUND = range(3)


class Edge(Record):
    """A move. `total` sums its maker's rewards (for chance, the first player's), on the game's scale."""

    _fields_ = (
        ("total", c_double),
        ("action", c_int64),
        ("visits", c_uint32),
        ("child", c_int32),  # a node; 0 for none yet; minus an outcome where the game ends
    )


class Node(Record):
    """Takes one slot of the edge array, and its `count` edges take the next ones."""

    _fields_ = (
        ("total", c_double),
        ("key", c_int64),
        ("visits", c_uint32),  # of its edges together; in a MOVED node, where it went
        ("count", c_uint16),
        ("player", c_int8),
        ("flags", c_uint8),
    )


class Tree(Record):
    """Slots in two halves: nodes are made in the active one, and the other holds what came before."""

    _fields_ = (
        ("edges", pointer_to(Edge)),  # [slot]
        ("nodes", pointer_to(Node)),  # the same memory
        ("priors", pointer_to(c_float)),  # [slot]; this and the next four exist only if they are used
        ("memories", pointer_to(c_double)),  # [slot], the policy's own
        ("proofs", pointer_to(c_int32)),  # [slot], see `proofs.py`
        ("hints", pointer_to(c_float)),  # [slot], a second estimate in 0..1: RAVE's or minimax's
        ("hint_visits", pointer_to(c_float)),  # [slot]
        ("table", pointer_to(c_int32)),  # [key & table_mask], a node
        ("table_mask", c_int64),
        ("outcomes", pointer_to(c_double)),  # [outcome, player], the rewards of finished games
        ("outcome_count", c_int64),
        ("outcome_room", c_int64),
        ("has_priors", c_int64),
        ("has_memories", c_int64),
        ("has_proofs", c_int64),
        ("has_hints", c_int64),
        ("has_hint_visits", c_int64),
        ("players", c_int64),
        ("half", c_int64),  # slots in each half
        ("start", c_int64),  # of the active half
        ("head", c_int64),  # its first free slot
        ("old_head", c_int64),
        ("full", c_int64),
        ("epoch", c_int64),  # how often the halves were swapped
        ("root", c_int64),
        ("declared", c_int64),  # whether the game gave `low` and `high`; else they are as seen so far
        ("guessed", c_int64),  # whether a playout was cut before any reward was seen
        ("low", c_double),
        ("high", c_double),
        ("middle", c_double),
        ("scale", c_double),  # a reward in 0..1 is (reward - middle) * scale + 0.5
        ("can_share_values", c_int64),  # see `sharing.py`
        ("shares_values", c_int64),
        ("lock", c_int64 * 1),
        ("outcome_buckets", c_int32 * OUTCOME_BUCKETS),
    )


class Desk(Record):
    """Where the loop and a game pass things to each other."""

    _fields_ = (
        ("trail", Buffer),  # the moves from the root, each weighted with its player
        ("keys", pointer_to(c_int64)),  # [depth], of the node where that move was chosen
        ("reached", c_int64),  # how much of the trail the game has played; -1 to start anew
        ("moves", Buffer),  # answers LIST; weights are priors or probabilities
        ("seat", c_int64),  # whose moves to list at a simultaneous node
        ("player", c_int64),
        ("key", c_int64),
        ("plies", c_int64),  # with FINISHED: 1 if it takes the mover's winning move first
        ("rewards", pointer_to(c_double)),  # [player]
        ("root", pointer_to(c_int64)),  # a compiled game's state, as `Layout` writes it
        ("slot", pointer_to(c_int64)),  # its state at `reached`
        ("workspace", c_int64),  # the address of the array that the game's hooks keep things in
        ("simulations", c_int64),  # the whole search's budget, for those hooks
        ("leaf_time", c_int64),  # the nanoseconds that one call of those hooks may take
        ("fingerprints", c_int64),  # whether a state with no key gets a hash, to be found at the next move
        ("searcher", c_int64),
        ("deal", c_int64),  # the seed last given to `determinize`
        ("playout_limit", c_int64),
        ("deadline", c_int64),  # in nanoseconds; 0 for none
        ("clock", Clock),
        ("rng", Rng),
    )


class Tables(Record):
    """Functions of a visit count, which would otherwise be the slowest part of choosing."""

    _fields_ = tuple((name, c_double * TABLE_SIZE) for name in ("log", "root_log", "inverse_root"))


class Choice(Record):
    """A question for a policy: which of `count` arms, at slots `first + offsets[i]`, to pull."""

    _fields_ = (
        ("kernel", c_int64),
        ("settings", pointer_to(c_int64)),  # the policy's fields, as `Layout` writes them
        ("remembers", c_int64),
        ("tree", pointer_to(Tree)),
        ("rng", pointer_to(Rng)),
        ("tables", pointer_to(Tables)),
        ("first", c_int64),
        ("offsets", pointer_to(c_int32)),
        ("has_gaps", c_int64),  # else `offsets` are 0, 1, 2, ...
        ("count", c_int64),
        ("t", c_int64),
        ("depth", c_int64),
        ("hint_weight", c_double),
        ("scores", pointer_to(c_double)),  # [arm]; answers EXPLAIN
        ("ties", pointer_to(c_int32)),  # [arm]
        ("probability", c_double),  # of the arm chosen
        ("reward", c_double),  # for REMEMBER, in 0..1, of the arm at `first`
    )


class Step(Record):
    """One choice on the way down."""

    _fields_ = (
        ("node", c_int32),
        ("edge", c_int32),
        ("player", c_int32),
        ("joint", c_int32),
        ("t", c_int64),
        ("count", c_int64),
        ("probability", c_double),
    )


class Path(Record):
    """One simulation under way."""

    _fields_ = (
        ("steps", pointer_to(Step)),
        ("depth", c_int64),
        ("answer", c_int64),
        ("plies", c_int64),  # as the desk had these two when the game answered
        ("mover", c_int64),
        ("proof", c_int64),  # of the last step's move, if it has one
        ("leaf", c_int64),  # the node that waits for a batch's priors
        ("epoch", c_int64),
        ("advance", c_double),  # the reward already credited, to steer other simulations away
        ("rewards", c_double * MOST_PLAYERS),
    )


class Row(Record):
    """A move in a summary."""

    _fields_ = (
        ("rank", c_double),  # the best move has the greatest
        ("action", c_int64),
        ("visits", c_int64),
        ("total", c_double),
        ("plies", c_int64),  # to the proven end; 0 if unproven
        ("exact", c_double),
        ("prior", c_double),
        ("term", c_double),
        ("child", c_int64),
        ("source", c_int64),  # the worker whose tree holds `child`
        ("line_start", c_int64),
        ("line_end", c_int64),
    )


class Worker(Record):
    """One thread's part of a search."""

    _fields_ = (
        ("tree", pointer_to(Tree)),
        ("desk", Desk),
        ("turn_choice", Choice),
        ("joint_choice", Choice),
        ("paths", pointer_to(Path)),  # [lanes]
        ("lanes", c_int64),
        ("game", c_int64),  # a kernel's address, or the id of a Python function
        # What is switched on.
        ("plain", c_int64),
        ("keyed", c_int64),
        ("hidden", c_int64),
        ("weighs_moves", c_int64),
        ("batched", c_int64),
        ("shares_tree", c_int64),
        ("rave", c_int64),
        ("minimax", c_int64),
        ("widens_above", c_int64),  # moves a node
        ("early_stop", c_int64),
        ("final", c_int64),
        ("horizon", c_int64),  # if not 0, a game that lasts longer ends with `horizon_rewards`
        ("horizon_rewards", c_double * MOST_PLAYERS),
        ("allowed", Buffer),  # the root's moves, if they are restricted
        # The budget.
        ("quota", c_int64),
        ("done", c_int64),
        ("began", c_int64),
        ("pause_at", c_int64),
        ("stop", pointer_to(c_int64)),
        # Scratch memory.
        ("in_order", pointer_to(c_int32)),  # 0, 1, 2, ...
        ("open_arms", pointer_to(c_int32)),
        ("played_later", pointer_to(c_int64)),  # [RAVE_BUCKETS]
        ("stamp", c_int64),
        # Answers.
        ("best_reward", c_double),  # of a one-player game
        ("best_line", Buffer),
        ("summarised", c_int64),  # the node to summarise; 0 for the root
        ("rows", pointer_to(Row)),
        ("row_count", c_int64),
        ("lines", pointer_to(c_int64)),  # [2 * LINE_ROOM], a node's key and then its move
        ("line_count", c_int64),
        ("teammates", c_int64),  # workers after this one in memory, each with a tree of its own
        ("gap", c_int8 * APART),
    )
