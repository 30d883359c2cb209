"""A picture of each experiment. The file's extension chooses the format."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mcts.experiments import equilibrium, pgame, regret
from mcts.experiments.theorems import Check
from mcts.extras import require

_STYLE = {
    "text.parse_math": False,  # policies' names are text, even with dollar signs in them
    "axes.grid": True,
    "grid.alpha": 0.25,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
}
_VERDICT_COLOURS = {"holds": "C2", "consistent": "C0", "unproven": "C1"}


@contextmanager
def _panels(path: Path | str, rows: int, columns: int, size: tuple[float, float]) -> Iterator[Any]:
    with require("matplotlib", "plots").rc_context(_STYLE):
        figure = require("matplotlib.figure", "plots").Figure(
            (size[0] * columns, size[1] * rows), layout="constrained"
        )
        yield figure.subplots(rows, columns, squeeze=False)
        figure.savefig(path, dpi=100)


def _looks(labels: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A policy looks the same in every panel."""
    markers = ("", "o", "s", "^")
    return {
        label: {"color": f"C{at % 10}", "marker": markers[at // 10 % 4], "markersize": 3, "label": label}
        for at, label in enumerate(dict.fromkeys(labels))
    }


def _legend_of(panels: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for axes in panels.flat:
        found |= {line.get_label(): line for line in axes.lines if not line.get_label().startswith("_")}
    return {"handles": list(found.values()), "labels": list(found)}


def _log_axes(axes: Any, **scales: str) -> None:
    """Plain numbers, since tick labels are not read as mathematics either."""
    axes.set(**scales)
    for name in scales:
        axis = getattr(axes, f"{name[0]}axis")
        axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
        axis.set_minor_formatter(lambda value, _: "")


def draw_regret(problems: Sequence[regret.Problem], path: Path | str) -> None:
    """Mean regret, a band that holds 80% of the runs, and each bound as a dashed line."""
    columns = min(3, len(problems) + 1)
    looks = _looks([curve.policy for problem in problems for curve in problem.curves])
    with _panels(path, math.ceil((len(problems) + 1) / columns), columns, (3.7, 3.2)) as panels:
        for axes, problem in zip(panels.flat, problems, strict=False):
            for curve in problem.curves:
                colour = looks[curve.policy]["color"]
                axes.plot(problem.rounds, curve.regret, **looks[curve.policy])
                axes.fill_between(
                    problem.rounds, curve.low, curve.high, color=colour, alpha=0.13, linewidth=0
                )
                if curve.bound:
                    axes.plot(problem.rounds, curve.bound, "--", color=colour, linewidth=1)
            if min(min(curve.regret) for curve in problem.curves) > 0:
                _log_axes(axes, yscale="log")
            axes.set(title=f"{problem.name.capitalize()} arms", xlabel="round", ylabel="regret")
        for axes in panels.flat[len(problems) :]:
            axes.axis("off")
        title = "Lines: mean. Bands: 80% of runs.\nDashes: the papers' bound."
        panels.flat[len(problems)].legend(**_legend_of(panels), loc="center", title=title)


def draw_pgame(studies: Sequence[pgame.Study], path: Path | str) -> None:
    """The failure rate above the root's bias, with 95% intervals across trees."""
    looks = _looks([curve.policy for study in studies for curve in study.curves])
    with _panels(path, 2, len(studies), (5.5 if len(studies) > 1 else 7, 3.4)) as panels:
        for (top, bottom), study in zip(panels.T, studies, strict=True):
            for curve in study.curves:
                look = looks[curve.policy]
                failure = np.where(np.array(curve.failure) > 0, curve.failure, math.nan)
                for axes, means, errors in (
                    (top, failure, curve.failure_error),
                    (bottom, curve.bias, curve.bias_error),
                ):
                    axes.plot(study.simulations, means, **look)
                    axes.errorbar(
                        study.simulations,
                        means,
                        1.96 * np.array(errors),
                        fmt="none",
                        color=look["color"],
                        linewidth=0.8,
                    )
            for axes in (top, bottom):
                _log_axes(axes, xscale="log")
                axes.set_xticks(study.simulations)
            if rates := [rate for curve in study.curves for rate in curve.failure if rate]:
                _log_axes(top, yscale="log")
                top.set_yticks([digit / 10**power for power in range(8) for digit in (1, 2, 5)])
                top.set_ylim(min(rates) / 1.5, 1)
            top.set(title=f"Branching {study.branching}, depth {study.depth}", ylabel="failure rate")
            bottom.set(
                xlabel="simulations (leaves evaluated)", ylabel="root's mean reward less its exact value"
            )
        panels[0, 0].figure.legend(**_legend_of(panels), loc="outside right center")


def draw_equilibrium(study: equilibrium.Study, path: Path | str) -> None:
    """The median NashConv, a band that holds 80% of the runs, and the worst run as a dotted line."""
    looks = _looks([curve.policy for curve in study.curves])
    with _panels(path, 1, 1, (7, 4)) as panels:
        axes = panels[0, 0]
        for curve in study.curves:
            colour = looks[curve.policy]["color"]
            axes.plot(study.simulations, curve.median, **looks[curve.policy])
            axes.plot(study.simulations, curve.worst, ":", color=colour, linewidth=1)
            axes.fill_between(study.simulations, curve.low, curve.high, color=colour, alpha=0.15, linewidth=0)
        _log_axes(axes, xscale="log", yscale="log")
        axes.set(title="Lines: median. Bands: 80% of runs. Dots: worst run.", xlabel="simulations")
        axes.set_ylabel("exploitability (NashConv)")
        axes.legend(**_legend_of(panels), loc="lower left")


def _share_of_bound(check: Check) -> float:
    """Above 1 where a check fails, allowance aside."""
    if check.relation == ">=" or check.bound < 0:
        return check.bound / check.measured if check.measured else math.inf
    return max(check.measured, 0) / (check.bound or check.allowance)


def draw_theorems(checks: Sequence[Check], path: Path | str) -> None:
    """How much of its bound each measurement takes up."""
    with _panels(path, 1, 1, (9, 1 + 0.22 * len(checks))) as panels:
        axes, shares = panels[0, 0], np.clip([_share_of_bound(check) for check in checks], 1e-3, 1e3)
        for verdict in dict.fromkeys(check.verdict for check in checks):
            rows = [at for at, check in enumerate(checks) if check.verdict == verdict]
            axes.plot(shares[rows], rows, "o", color=_VERDICT_COLOURS.get(verdict, "C3"), label=verdict)
        axes.axvline(1, color="black", linewidth=1)
        _log_axes(axes, xscale="log")
        labels = [f"{check.result}: {check.setting.partition(',')[0]}" for check in checks]
        axes.set_yticks(range(len(checks)), labels)
        axes.set(xlabel="share of the bound taken up (0 is drawn at 0.001)", ylim=(len(checks), -1))
        axes.legend(loc="upper right")
