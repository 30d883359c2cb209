"""Simulations a second of textbook UCT from the opening position, beside each peer. One thread.

python benchmarks/speed.py [--pypi-mcts FOLDER] [NAME ...]
"""

import argparse
import sys
from functools import partial
from itertools import product
from pathlib import Path

import pyspiel
from peers import median_seconds, openspiel_bot, pypi_mcts
from plain_games import PlainTicTacToe, TabledTicTacToe

import games
import mcts

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from ultimate_tictactoe import UltimateTicTacToe

WORK = {
    "tic_tac_toe": (games.TicTacToe(), (1000, 20_000, 100_000)),
    "connect_four": (games.ConnectFour(), (1000, 100_000)),
    "chess": (games.Chess(), (1000,)),
    "ultimate_tic_tac_toe": (UltimateTicTacToe(), (1000, 100_000)),
}


def ours(state, simulations, policy=None):
    mcts.Agent.textbook(policy).search(state, simulations=simulations)


def row(name, simulations, peer_name, our_run, peer_run):
    our_time, peer_time = median_seconds(our_run, peer_run)
    rates = f"{simulations / our_time:,.0f} | {peer_name} | {simulations / peer_time:,.0f}"
    print(f"| {name} | {simulations:,} | {rates} | {peer_time / our_time:.2f}x |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*WORK, "plain", "policies"])
    parser.add_argument("--pypi-mcts", type=Path, help="where `pip install --target` put mcts==1.0.4")
    arguments = parser.parse_args()
    print("| Work | Simulations | Ours, a second | Peer | Its rate | Ratio |\n|---|--:|--:|---|--:|--:|")
    for name in filter(WORK.__contains__, arguments.names):
        state, budgets = WORK[name]
        game = pyspiel.load_game(name)
        for simulations in budgets:
            peer = partial(openspiel_bot(game, simulations).step, game.new_initial_state())
            row(name, simulations, "OpenSpiel", partial(ours, state, simulations), peer)
    if arguments.pypi_mcts and "plain" in arguments.names:
        module = pypi_mcts(arguments.pypi_mcts)
        for state, simulations in product((PlainTicTacToe(), TabledTicTacToe()), (1000, 30_000)):
            peer = partial(module.mcts(iterationLimit=simulations).search, state)
            row(type(state).__name__, simulations, "PyPI mcts", partial(ours, state, simulations), peer)
    for name in ("tic_tac_toe", "connect_four") if "policies" in arguments.names else ():
        run = partial(ours, WORK[name][0], 100_000)
        for policy in (mcts.UCTLaplace(), mcts.EXP3()):
            row(f"{name}, {type(policy).__name__}", 100_000, "our UCT", partial(run, policy), run)


if __name__ == "__main__":
    main()
