"""Balancing CartPole, and the estimate on slippery FrozenLake beside the exact optimum."""

import argparse
import time

import gymnasium

import games
import mcts


def cart_pole(episodes: int, simulations: int = 40) -> None:
    for seed in range(episodes):
        env, agent = gymnasium.make("CartPole-v1"), mcts.Agent(seed=seed)
        env.reset(seed=seed)
        state = games.from_gymnasium(env, deterministic=True)
        steps, fell, timed_out, began = 0, False, False, time.perf_counter()
        while not (fell or timed_out):
            action = agent.search(state, simulations).action
            state.apply(action)
            _, _, fell, timed_out, _ = env.step(action)
            steps += 1
        each = 1000 * (time.perf_counter() - began) / steps
        print(f"CartPole, seed {seed}: {steps} steps, {'fell' if fell else 'still up'}; {each:.0f} ms a step")


def optimum(transitions: dict, horizon: int) -> list[float]:
    """The best chance of reaching the goal in time from each cell, by backward induction."""
    values = [0.0] * len(transitions)
    for _ in range(horizon):
        values = [
            max(
                sum(p * (reward + (0 if ended else values[to])) for p, to, reward, ended in outcomes)
                for outcomes in transitions[cell].values()
            )
            for cell in transitions
        ]
    return values


def frozen_lake(simulations: int) -> None:
    for cell, horizon in ((0, 100), (0, 20), (10, 10), (14, 5)):
        env = gymnasium.make("FrozenLake-v1")
        env.reset(seed=0)
        env.unwrapped.s = cell
        value = mcts.search(games.from_gymnasium(env, horizon), simulations=simulations, seed=1).value
        exact = optimum(env.unwrapped.P, horizon)[cell]
        print(f"FrozenLake, cell {cell}, {horizon} steps: estimate {value:.3f}, optimum {exact:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=5, help="of CartPole")
    parser.add_argument("--simulations", type=int, default=5000, help="on FrozenLake")
    options = parser.parse_args()
    cart_pole(options.episodes)
    frozen_lake(options.simulations)
