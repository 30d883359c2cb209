"""What each technique and each policy gives the default agent, at equal time, in Elo.

python benchmarks/techniques.py [--jobs N] [--share 0.5]
"""

import argparse
import tempfile
from pathlib import Path

import mcts.tournament
from games import TicTacToe

ULTIMATE = f"{Path(__file__).parents[1]}/examples/ultimate_tictactoe.py:UltimateTicTacToe"

# The game, seconds a move, random plies, and games a match.
GAMES = {
    "Connect Four": ("connect4", 0.001, 2, 600),
    "Hex 7x7": ("hex:size=7", 0.001, 1, 400),
    "P-game (6, 10)": ("pgame:branching=6,depth=10", 0.0003, 0, 2000),
    "Pig to 30": ("pig:target=30", 0.0003, 0, 1000),
    "Ultimate": (ULTIMATE, 0.002, 2, 200),
}
ALL = tuple(GAMES)
WITHOUT_RAVE = tuple(name for name in GAMES if name != "Hex 7x7")

# The agent that meets the default one, and the games in which it differs from it.
VARIANTS = {
    "default:textbook=on": ALL,
    "default:proofs=off": ALL,
    "default:reuse=off": ALL,
    "default:transpositions=off": ("Connect Four", "Hex 7x7", "Pig to 30"),
    "default:decisive=off": ("Connect Four",),
    "default:rave=off": ("Hex 7x7",),
    "default:rave=on": ("Connect Four", "P-game (6, 10)", "Ultimate"),
    "default:final=mean": ALL,
    "default:final=visits": ALL,
    "uct": WITHOUT_RAVE,
    "uct:cp=0.15": WITHOUT_RAVE,
    "ucb1-tuned": WITHOUT_RAVE,
}
# These give little, and it takes more games to show it.
MORE_GAMES = dict.fromkeys(("default:proofs=off", "default:reuse=off", "default:transpositions=off"), 4)


def elo(game, agent, games, jobs, **options):
    with tempfile.TemporaryDirectory() as folder:
        report = mcts.tournament.run(game, [agent, "default"], games=games, jobs=jobs, out=folder, **options)
    [match] = report.matches
    return f"{match.elo:+.0f} ± {(match.elo_high - match.elo_low) / 2:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--share", type=float, default=1, help="of the usual number of games")
    arguments = parser.parse_args()
    print(f"| Against `default` | {' | '.join(GAMES)} |\n|---|{'--:|' * len(GAMES)}")
    for agent, names in VARIANTS.items():
        cells = [
            elo(
                game,
                agent,
                2 * int(games * MORE_GAMES.get(agent, 1) * arguments.share / 2),
                arguments.jobs,
                seconds=seconds,
                random_plies=plies,
            )
            if name in names
            else ""
            for name, (game, seconds, plies, games) in GAMES.items()
        ]
        print(f"| `{agent}` | {' | '.join(cells)} |", flush=True)
    # Stopping early can only pay where the time saved is kept.
    print(
        "early_stop=off on a clock:",
        elo("connect4", "default:early_stop=off", 200, arguments.jobs, clock=(0.1, 0)),
    )
    for shared in (True, False):
        proof = mcts.search(TicTacToe(), seconds=10, seed=1, transpositions=shared, early_stop=False)
        print(f"transpositions={shared}: tic-tac-toe is proven after {proof.simulations:,} simulations")


if __name__ == "__main__":
    main()
