"""Checks the order of the levels of `mcts play`: each meets the one below it, the first meets random play."""

import argparse
import itertools

from mcts import tournament
from mcts.cli.play.levels import LEVELS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--games", type=int, default=20, help="of each pairing")
    parser.add_argument("--levels", nargs="+", default=list(LEVELS), choices=list(LEVELS))
    options = parser.parse_args()
    ladder = {"random": "random", **LEVELS}
    for lower, higher in itertools.pairwise(ladder):
        if higher in options.levels:
            agents = [ladder[higher], ladder[lower]]
            match = tournament.run(options.game, agents, games=options.games, random_plies=2, jobs=1).matches[
                0
            ]
            print(
                f"{higher:8} against {lower:8}  +{match.wins} ={match.draws} -{match.losses}"
                f"  Elo {match.elo:+.0f} ({match.elo_low:+.0f} to {match.elo_high:+.0f})",
                flush=True,
            )


if __name__ == "__main__":
    main()
