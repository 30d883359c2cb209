"""Simulations a second on two threads against one.

python benchmarks/threads.py
"""

import statistics
from functools import cache

import games
import mcts


def new_agent(threads):
    return mcts.Agent(threads=threads, early_stop=False)


def rate(agent, state):
    agent.reset()
    result = agent.search(state, seconds=0.5)
    return result.simulations / result.seconds


def main():
    for state in (games.ConnectFour(), games.Hex(), games.Chess()):
        for name, make in (("a new agent each time", new_agent), ("one agent", cache(new_agent))):
            pairs = [(rate(make(1), state), rate(make(2), state)) for _ in range(5)]
            one, two = (statistics.median(rates) for rates in zip(*pairs, strict=True))
            rates = f"{one:,.0f} a second on one thread, {two:,.0f} on two"
            print(f"{type(state).__name__}, {name}: {rates}: {two / one:.2f}x")


if __name__ == "__main__":
    main()
