"""Matches at equal time: against OpenSpiel's C++ MCTS, and two threads against one.

python benchmarks/matches.py [openspiel] [threads] [--jobs N]
"""

import argparse
import tempfile

import mcts.tournament

# The game, the two agents, seconds a move, and games.
MATCHES = {
    "openspiel": [
        ("connect4", "default", "openspiel-mcts:uct_c=1.4", 0.01, 200),
        ("hex", "default", "openspiel-mcts:uct_c=1.4", 0.01, 200),
    ],
    "threads": [
        ("connect4", "default:threads=2", "default", 0.003, 1000),
        ("hex:size=9", "default:threads=2", "default", 0.004, 600),
    ],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=MATCHES)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    for game, *agents, seconds, games in (match for name in arguments.names for match in MATCHES[name]):
        with tempfile.TemporaryDirectory() as folder:
            options = {"seconds": seconds, "random_plies": 2, "jobs": arguments.jobs, "out": folder}
            [match] = mcts.tournament.run(game, agents, games=games, **options).matches
        print(
            f"{game}, {seconds * 1e3:.0f} ms a move, {' against '.join(agents)}: "
            f"{match.wins}-{match.draws}-{match.losses}, {(match.wins + match.draws / 2) / games:.1%}, "
            f"Elo {match.elo:+.0f} ({match.elo_low:+.0f} to {match.elo_high:+.0f})",
            flush=True,
        )


if __name__ == "__main__":
    main()
