"""The experiments' results as tables."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich.text import Text

from mcts.cli.common import FAINT, console

if TYPE_CHECKING:
    from mcts.experiments import equilibrium, pgame, regret
    from mcts.experiments.theorems import Check

_VERDICT_STYLES = {"holds": "green", "consistent": "green", "unproven": "yellow"}
_MOST_BUDGETS = 4  # columns


def _show(title: str, headings: Sequence[str], rows: Iterable[Sequence[str | Text]], texts: int = 1) -> None:
    """The first `texts` columns may wrap; the others hold numbers."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, heading in enumerate(headings):
        table.add_column(
            Text(heading), justify="left" if at < texts else "right", overflow="fold", no_wrap=at >= texts
        )
    for row in rows:
        table.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
    console.print(Text(title, "bold"))
    console.print(table)
    console.print()


def _note(text: str) -> None:
    console.print(Text(text, FAINT))


def _with_error(mean: float, error: float, digits: str) -> str:
    if math.isnan(mean):
        return "-"
    return f"{mean:{digits}}" + ("" if math.isnan(error) else f" ±{error:{digits.lstrip('+')}}")


def _short(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 100 else f"{0 if abs(number) < 1e-12 else number:.3g}"


def show_regret(problems: Sequence[regret.Problem], settings: dict[str, Any]) -> None:
    for problem in problems:
        means = ", then ".join(f"({', '.join(f'{mean:g}' for mean in phase)})" for phase in problem.means)
        rows = [
            (
                curve.policy,
                _with_error(curve.regret[-1], curve.error[-1], ",.1f"),
                f"{curve.low[-1]:,.0f} to {curve.high[-1]:,.0f}",
                f"{curve.bound[-1]:,.0f}" if curve.bound else "-",
                curve.bound_source or "",
            )
            for curve in problem.curves
        ]
        _show(
            f"{problem.name.capitalize()} arms {means}",
            ("policy", "regret", "80% of runs", "bound", "from"),
            rows,
        )
    _note(
        f"After {problems[0].rounds[-1]:,} rounds; {settings['runs']:,} runs; ± is a standard error. "
        "A bound is shown where the papers' assumptions hold. It is on the mean, or on 99% of the runs."
    )


def show_pgame(studies: Sequence[pgame.Study], settings: dict[str, Any]) -> None:
    for study in studies:
        earlier = slice(-_MOST_BUDGETS + 1, -1)
        rows = [
            (
                curve.policy,
                *(f"{rate:.3f}" for rate in curve.failure[earlier]),
                _with_error(curve.failure[-1], curve.failure_error[-1], ".3f"),
                _with_error(curve.difference[-1], curve.difference_error[-1], "+.3f") if at else "",
                _with_error(curve.bias[-1], curve.bias_error[-1], "+.3f"),
            )
            for at, curve in enumerate(study.curves)
        ]
        budgets = [f"{budget:,}" for budget in (*study.simulations[earlier], study.simulations[-1])]
        title = (
            f"Failure rate, branching {study.branching} and depth {study.depth} "
            f"(trees: {study.trees:,} decisive of {study.trees_tried:,}; runs: {study.runs:,})"
        )
        _show(title, ("policy", *budgets, "less the first", "root's bias"), rows)
    _note(
        "Columns are simulations; the last two are at the largest budget. ± is a standard error across trees."
    )


def show_theorems(checks: Sequence[Check], settings: dict[str, Any]) -> None:
    notes = list(dict.fromkeys(check.note for check in checks if check.note))
    rows = [
        (
            Text.assemble((check.result, "bold"), " ", check.claim, "\n", (f"[{check.setting}]", FAINT)),
            _short(check.measured),
            f"{check.relation} {_short(check.bound)}",
            Text.assemble(
                (check.verdict, _VERDICT_STYLES.get(check.verdict, "bold red")),
                f" [{notes.index(check.note) + 1}]" if check.note else "",
            ),
        )
        for check in checks
    ]
    _show("The report (Yan 2019) and the notes on EXP3", ("claim", "measured", "bound", "verdict"), rows)
    for number, note in enumerate(notes, 1):
        console.print(f"[{number}] {note}")
    console.print()
    _note(
        f"n=10,000 unless stated; {settings['runs']:,} runs. A sampled figure may pass its bound by four "
        "standard errors. 3/Thm 4 is Theorem 4 of chapter 3. A pass on one problem proves no theorem."
    )


def show_equilibrium(study: equilibrium.Study, settings: dict[str, Any]) -> None:
    shown = list(range(len(study.simulations)))[::-2][:_MOST_BUDGETS][::-1]
    rows = [
        (
            curve.policy,
            *(f"{curve.median[at]:.4f}" for at in shown),
            f"{curve.worst[-1]:.4f}",
            " ".join(f"{share:.3f}" for share in curve.strategy),
        )
        for curve in study.curves
    ]
    headings = ("policy", *(f"{study.simulations[at]:,}" for at in shown), "worst", "strategy")
    _show(
        f"Exploitability on biased rock-paper-scissors: median NashConv of {study.runs:,} runs",
        headings,
        rows,
    )
    _note(
        "Columns are simulations; the last two are at the largest budget. NashConv is what both players "
        "together could gain by best replies. The equilibrium is 0.062 0.625 0.312."
    )
