"""Card games: whist against random play and against voting, and OpenSpiel's games against its ISMCTSBot.

Each deal is played with the seats exchanged, which cancels much of its luck. Intervals are 95%.
"""

import argparse
import random
import statistics
import time
from collections import Counter
from typing import Any, NamedTuple

import mcts
from games import Whist
from games.openspiel import OpenSpielMCTS, load
from mcts.catalog import parse_agent
from mcts.game import CHANCE, player_count, random_step, seen_by, successor

OH_HELL = "oh_hell(players=3,num_suits=3,num_cards_per_suit=6,num_tricks_fixed=5)"


@mcts.compiled
class OpenWhist(NamedTuple):
    """One deal with all cards face up."""

    cards: Whist

    reward_range = Whist.reward_range

    def player(self) -> int:
        return self.cards.turn

    def legal_actions(self) -> Any:
        cards = self.cards.playable()
        while cards:
            yield mcts.lowest_bit(cards)
            cards &= cards - 1

    def random_action(self, draw: int) -> int:
        return self.cards.random_action(draw)

    def play(self, action: int) -> "OpenWhist":
        return OpenWhist(self.cards.play(action))

    def rewards(self) -> tuple[float, float] | None:
        return self.cards.rewards()

    def key(self) -> int:
        return mcts.mix(self.cards.information_key() ^ self.cards.hands[1 - self.cards.turn])


class Voting:
    """Searches several deals face up, each for a share of the time, and plays the move that most choose."""

    def __init__(self, deals: int) -> None:
        self.deals, self.agent, self.rng = deals, mcts.Agent(seed=1, reuse=False), random.Random(1)
        self.agent.prepare(OpenWhist(Whist()))

    def search(self, state: Whist, seconds: float) -> int:
        end, votes = time.perf_counter() + seconds, Counter()
        for left in range(self.deals, 0, -1):
            dealt = OpenWhist(state.determinize(state.turn, self.rng.getrandbits(32)))
            votes[self.agent.search(dealt, seconds=max(end - time.perf_counter(), 0) / left).action] += 1
        return votes.most_common(1)[0][0]


def play(state: Any, seats: list[Any], seed: int, budget: dict[str, float]) -> list[float]:
    dice, views = random.Random(seed), random.Random(-seed - 1)
    while state.rewards() is None:
        mover = state.player()
        if mover == CHANCE:
            step = random_step(state, dice)
        elif len(legal := list(state.legal_actions())) == 1:
            step = legal[0]
        else:
            reply = seats[mover].search(seen_by(state, mover, views.getrandbits(31)), **budget)
            step = getattr(reply, "action", reply)
        state = successor(state, step)
    return state.rewards()


def leads(start: Any, ours: Any, theirs: Any, deals: int, **budget: float) -> list[list[float]]:
    """For each deal and seat of ours, our reward less the mean of the others'."""
    players, found = player_count(start), []
    for seed in range(deals):
        state = start.from_seed(seed) if hasattr(start, "from_seed") else start
        found.append([])
        for seat in range(players):
            rewards = play(state, [ours if at == seat else theirs for at in range(players)], seed, budget)
            found[-1].append(rewards[seat] - (sum(rewards) - rewards[seat]) / (players - 1))
    return found


def interval(values: list[float], scale: float = 1) -> str:
    error = 1.96 * statistics.stdev(values) / len(values) ** 0.5
    return f"{scale * statistics.fmean(values):.2f} ± {scale * error:.2f}"


def whist(deals: int, seconds: float, agent: str, rivals: list[str]) -> None:
    print(f"whist, {agent}, {2 * deals} games a rival, {1000 * seconds:g} ms a move")
    ours = parse_agent(agent).build(1)
    ours.prepare(Whist())
    for name in rivals:
        rival = Voting(int(name.split(":")[1])) if name.startswith("voting:") else parse_agent(name).build(2)
        if isinstance(rival, mcts.Agent):
            rival.prepare(Whist())
        found = leads(Whist(), ours, rival, deals, seconds=seconds)
        won = interval([statistics.fmean(lead > 0 for lead in pair) for pair in found], 100)
        print(f"  against {name}: lead in tricks {interval(list(map(statistics.fmean, found)))}, won {won}%")


def openspiel(name: str, deals: int, simulations: int, agent: str, shares: list[float]) -> None:
    start = load(name)
    print(f"{name}, {agent}, {start.players * deals} games a constant, {simulations} simulations a move")
    for share in shares:
        uct_c = share * (start.reward_range[1] - start.reward_range[0])
        found = leads(
            start, parse_agent(agent).build(1), OpenSpielMCTS(uct_c, seed=2), deals, simulations=simulations
        )
        print(
            f"  against ISMCTSBot with uct_c={uct_c:g}: lead {interval(list(map(statistics.fmean, found)))}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", help="whist, oh_hell, or another of OpenSpiel's names")
    parser.add_argument("--deals", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=0.01, help="a move, in whist")
    parser.add_argument("--agent", default="default")
    parser.add_argument("--rivals", nargs="+", default=["random", "voting:5", "voting:20"], help="in whist")
    parser.add_argument("--simulations", type=int, default=200, help="a move, in OpenSpiel's games")
    parser.add_argument(
        "--shares", nargs="+", type=float, default=[0.1, 0.3, 1], help="uct_c over the reward range"
    )
    options = parser.parse_args()
    if options.game == "whist":
        whist(options.deals, options.seconds, options.agent, options.rivals)
    else:
        name = OH_HELL if options.game == "oh_hell" else options.game
        openspiel(name, options.deals, options.simulations, options.agent, options.shares)


if __name__ == "__main__":
    main()
