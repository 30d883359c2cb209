"""Ratings with their intervals, and strength against each setting that was swept."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any

from mcts.catalog.syntax import number, split_name, split_settings
from mcts.extras import require
from mcts.tournament.report import Report, Standing

Curves = dict[str, list[tuple[float, Standing]]]
"""For each kind of agent, its standings along one setting."""


def check_format(path: Path) -> None:
    """Fail before the games are played, rather than after."""
    formats = require("matplotlib.backend_bases", "plots").FigureCanvasBase.get_supported_filetypes()
    if path.suffix[1:].lower() not in formats:
        raise ValueError(f"{path} should end in .png, .svg or .pdf")


def sweeps(standings: list[Standing]) -> dict[str, Curves]:
    """The numeric settings in which agents differ that are otherwise alike."""
    found: dict[str, Curves] = defaultdict(lambda: defaultdict(list))
    for standing in standings:
        name, rest = split_name(standing.agent)
        settings = split_settings(rest)
        for key, text in settings.items():
            if (value := number(text)) is not None:
                others = ",".join(f"{other}={settings[other]}" for other in sorted(settings) if other != key)
                found[key][f"{name}:{others}" if others else name].append((value, standing))
    varied = {
        key: {
            label: sorted(curve, key=lambda point: point[0])
            for label, curve in sorted(curves.items())
            if len(dict(curve)) > 1
        }
        for key, curves in sorted(found.items())
    }
    return {key: curves for key, curves in varied.items() if curves}


def draw(report: Report, path: Path | str) -> None:
    """Write the picture; the file's extension chooses the format."""
    swept = sweeps(report.standings)
    heights = [1 + 0.3 * len(report.standings)] + [3.2] * len(swept)
    # Agents' names are text, even with dollar signs in them.
    with require("matplotlib", "plots").rc_context({"text.parse_math": False}):
        figure = require("matplotlib.figure", "plots").Figure(figsize=(8, sum(heights)), layout="constrained")
        top, *others = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        _draw_ratings(top, report)
        for axes, (key, curves) in zip(others, swept.items(), strict=True):
            _draw_sweep(axes, key, curves)
        figure.savefig(path, dpi=130)


def _draw_ratings(axes: Any, report: Report) -> None:
    standings = report.standings[::-1]
    errors = [standing.elo_high - standing.elo for standing in standings]
    axes.errorbar(
        [standing.elo for standing in standings], range(len(standings)), xerr=errors, fmt="o", capsize=3
    )
    axes.set_yticks(range(len(standings)), [_shortened(standing.name) for standing in standings])
    axes.set(xlabel="Elo, with 95% intervals", ylim=(-0.6, len(standings) - 0.4))
    axes.set_title(f"{_shortened(report.settings.game)}, {report.games:,} games")
    axes.grid(axis="x", alpha=0.3)


def _draw_sweep(axes: Any, key: str, curves: Curves) -> None:
    for label, curve in curves.items():
        errors = [standing.elo_high - standing.elo for _, standing in curve]
        elos = [standing.elo for _, standing in curve]
        axes.errorbar(
            [value for value, _ in curve], elos, yerr=errors, fmt="o-", capsize=3, label=_shortened(label)
        )
    values = sorted({value for curve in curves.values() for value, _ in curve})
    if values[0] > 0 and values[-1] >= 8 * values[0]:
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.set_xticks(values, [f"{value:g}" for value in values])
    axes.set(xlabel=key, ylabel="Elo")
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")


def _shortened(text: str) -> str:
    return text if len(text) <= 48 else f"{text[:16]}…{text[-31:]}"
