"""`mcts experiment`."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from mcts.cli import experiment_tables as tables
from mcts.cli.common import Json, print_json, progress_bar

app = typer.Typer(
    help="Run what the papers claim: regret, theorems, P-games, equilibria.\n\n"
    "Example: mcts experiment theorems",
    no_args_is_help=True,
    rich_markup_mode=None,
)


def _check_plot(path: Path | None) -> Path | None:
    """Fail before the experiment, rather than after."""
    if path is not None:
        from mcts.tournament.plot import check_format

        path = path.expanduser()
        check_format(path)
        if (
            path.is_dir()
            or not path.parent.is_dir()
            or not os.access(path if path.exists() else path.parent, os.W_OK)
        ):
            raise ValueError(f"{path} cannot be written: it must name a file in a folder that exists")
    return path


Policies = Annotated[
    list[str] | None,
    typer.Argument(metavar="POLICY", help="As in `mcts list`: uct:cp=0.5, uct:cp=0.25/0.5, file.py:Class."),
]
Plot = Annotated[
    Path | None,
    typer.Option("--plot", metavar="FILE", callback=_check_plot, help="Draw a .png, .svg or .pdf."),
]
Seed = Annotated[
    int, typer.Option("--seed", metavar="N", min=0, max=2**32 - 1, help="Another seed, other luck.")
]
Jobs = Annotated[int | None, typer.Option("--jobs", metavar="N", min=1, help="Cores to use; by default all.")]


def _count(name: str, text: str) -> Any:
    return typer.Option(name, metavar="N", min=1, help=text)


def _expanded(policies: list[str] | None) -> list[str]:
    from mcts.catalog.syntax import expand_sweep

    return [policy for text in policies or () for policy in expand_sweep(text)]


@contextmanager
def _progress(description: str) -> Iterator[Callable[[float], None]]:
    with progress_bar(description, 1) as update:
        yield lambda share: update(completed=share)


def _report(
    name: str, found: Any, settings: dict[str, Any], key: str, as_json: bool, plot: Path | None
) -> None:
    """Print first, so that a picture that cannot be written loses nothing."""
    if not as_json:
        getattr(tables, f"show_{name}")(found, settings)
    elif key:
        print_json(settings | {key: [dataclasses.asdict(item) for item in found]})
    else:
        print_json(settings | dataclasses.asdict(found))
    if plot:
        from mcts.experiments import plots

        getattr(plots, f"draw_{name}")(found, plot)


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in text.strip("()[] ").replace(",", " ").split()]
    except ValueError:
        raise ValueError(f"--means takes numbers, as in 0.6,0.5,0.4, not {text!r}") from None


@app.command()
def bandit(
    policies: Policies = None,
    arms: Annotated[
        list[str] | None,
        typer.Option(
            "--arms",
            metavar="KIND",
            help="bernoulli, gaussian, drifting, adversarial or switching; may be repeated. By default all.",
        ),
    ] = None,
    means: Annotated[
        str | None,
        typer.Option("--means", metavar="M1,M2,...", help="Of Bernoulli, Gaussian or drifting arms."),
    ] = None,
    rounds: Annotated[int, _count("--rounds", "Pulls in each run.")] = 10_000,
    runs: Annotated[int, _count("--runs", "Runs of each policy.")] = 1000,
    seed: Seed = 0,
    jobs: Jobs = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Regret on bandits, beside the bound that the papers give.

    Example: mcts experiment bandit ucb1 thompson --arms bernoulli --means 0.6,0.5,0.4
    """
    from mcts.experiments import regret

    with _progress("Pulling arms") as progress:
        found = regret.study(
            _expanded(policies) or None,
            arms,
            means=None if means is None else _numbers(means),
            rounds=rounds,
            runs=runs,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    _report("regret", found, {"seed": seed, "runs": runs}, "problems", as_json, plot)


@app.command()
def pgame(
    policies: Policies = None,
    branching: Annotated[int | None, _count("--branching", "Moves a node.")] = None,
    depth: Annotated[int | None, _count("--depth", "Plies a game.")] = None,
    trees: Annotated[int, _count("--trees", "Trees of each shape that have a wrong move at the root.")] = 200,
    runs: Annotated[int, _count("--runs", "Searches of each tree; the paper has 200.")] = 10,
    simulations: Annotated[int, _count("--simulations", "The largest budget.")] = 4096,
    seed: Seed = 0,
    jobs: Jobs = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Kocsis and Szepesvari's study: wrong moves on random trees.

    A POLICY may also be a baseline: alphabeta, mc (plain Monte-Carlo) or mmmc (minimax Monte-Carlo).
    Without --branching and --depth, both of the paper's shapes are run: (2, 20) and (8, 8).

    Example: mcts experiment pgame uct laplace mc --branching 4 --depth 8
    """
    from mcts.experiments import pgame

    if (branching is None) != (depth is None):
        raise ValueError("give both --branching and --depth, or neither")
    found = []
    for shape in [(branching, depth)] if branching and depth else pgame.PAPER_SHAPES:
        with _progress(f"Searching {shape} trees") as progress:
            chosen = _expanded(policies) or pgame.DEFAULT_POLICIES
            found.append(
                pgame.study(
                    chosen,
                    *shape,
                    trees=trees,
                    runs=runs,
                    simulations=simulations,
                    seed=seed,
                    jobs=jobs,
                    processes=True,
                    progress=progress,
                )
            )
    _report("pgame", found, {"seed": seed}, "studies", as_json, plot)


@app.command()
def theorems(
    runs: Annotated[int, _count("--runs", "Runs of each check that samples.")] = 2000,
    seed: Seed = 0,
    jobs: Jobs = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Check each result about a policy or a confidence bound.

    Example: mcts experiment theorems
    """
    from mcts.experiments import theorems

    with _progress("Checking") as progress:
        found = theorems.study(runs=runs, seed=seed, jobs=jobs, progress=progress)
    _report("theorems", found, {"seed": seed, "runs": runs}, "checks", as_json, plot)


@app.command()
def equilibrium(
    policies: Policies = None,
    simulations: Annotated[int, _count("--simulations", "The largest budget.")] = 1_000_000,
    runs: Annotated[int, _count("--runs", "Runs of each policy.")] = 40,
    seed: Seed = 0,
    jobs: Jobs = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Exploitability on biased rock-paper-scissors.

    Example: mcts experiment equilibrium ucb1 exp3-ix
    """
    from mcts.experiments import equilibrium

    with _progress("Playing") as progress:
        chosen = _expanded(policies) or equilibrium.DEFAULT_POLICIES
        found = equilibrium.study(
            chosen, simulations=simulations, runs=runs, seed=seed, jobs=jobs, progress=progress
        )
    _report("equilibrium", found, {"seed": seed}, "", as_json, plot)
