"""`mcts report`, and how a tournament's report is shown."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mcts.cli.common import Json, console, print_json, printable

if TYPE_CHECKING:
    from rich.table import Table

    from mcts.tournament import Report, Standing

Plot = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", help="Draw the ratings, and each sweep.")
]
Csv = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write the games as CSV.")]
Pgn = Annotated[Path | None, typer.Option("--pgn", metavar="FILE", help="Write chess games as PGN.")]

WIDEST_CROSS_TABLE = 12
MOST_MATCHES_SHOWN = 30


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of a tournament.")],
    plot: Plot = None,
    csv: Csv = None,
    pgn: Pgn = None,
    as_json: Json = False,
) -> None:
    """Show a stored tournament again, finished or not.

    Example: mcts report runs/first --plot ratings.png
    """
    from mcts.catalog.games import installed_game
    from mcts.tournament import export, load

    check_outputs(plot, csv, pgn, keep=None, folder=folder)
    report = load(folder)
    state = None
    if pgn is not None:  # the folder may be a stranger's, so no file that it names is run
        state = installed_game(report.settings.game)
        export.check_records(state)
    export.write_games(folder, report.settings, state, csv=csv, pgn=pgn)
    present(report, plot, as_json)


def check_outputs(plot: Path | None, *others: Path | None, keep: Path | None, folder: Path | None) -> None:
    from mcts.tournament.export import check_targets
    from mcts.tournament.plot import check_format

    check_targets([plot, *others], [keep], folder)
    if plot is not None:
        check_format(plot)


def present(report: Report, plot: Path | None, as_json: bool) -> None:
    from mcts.tournament.plot import draw

    if as_json:
        print_json(report.to_dict())
    else:
        _show(report)
    if plot is not None:
        draw(report, plot)


def _show(report: Report) -> None:
    console.print(f"{report.settings.game}: {report.games:,} games, {_budget(report)}", style="bold")
    console.print(_standings(report))
    console.print(f"{report.model}; mean 0, 95% intervals.", style="dim")
    if 2 < len(report.standings) <= WIDEST_CROSS_TABLE:
        console.print(_cross_table(report))
    if len(report.matches) <= MOST_MATCHES_SHOWN:
        console.print(_matches(report))
    else:
        console.print(f"--json lists all {len(report.matches):,} matches.")
    for line in (*_sprt(report), *_techniques(report), *report.notes):
        console.print(printable(line), soft_wrap=True)
    if report.folder:
        console.print(f"The games are in {report.folder}", soft_wrap=True)


def _budget(report: Report) -> str:
    settings = report.settings
    parts = [
        settings.simulations and f"{settings.simulations:,} simulations a move",
        settings.seconds and f"{settings.seconds:g} s a move",
        settings.clock and "clock {:g}+{:g}".format(*settings.clock),
    ]
    own = any(
        key in text
        for text in settings.agents.values()
        for key in ("simulations=", "seconds=", "depth=", "nodes=")
    )
    return ", ".join(str(part) for part in parts if part) + (
        " unless an agent has its own budget" if own else ""
    )


def _table(*headers: str, names: tuple[int, ...]) -> Table:
    """Columns of figures, but for those at `names`, which alone may fold."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        is_name = index in names
        table.add_column(header, justify="left" if is_name else "right", no_wrap=not is_name, overflow="fold")
    return table


def _standings(report: Report) -> Table:
    shows_reward = any(map(_reward_says_more, report.standings))
    headers = ["#", "Agent", "Elo", "Interval", "W-D-L", *["Reward"] * shows_reward, "Sims/move", "ms/move"]
    table = _table(*headers, names=(1,))
    for rank, row in enumerate(report.standings, 1):
        table.add_row(
            str(rank),
            row.name,
            _signed(row.elo),
            f"{_signed(row.elo_low)}..{_signed(row.elo_high)}",
            f"{row.wins}-{row.draws}-{row.losses}",
            *["-" if row.mean_reward is None else f"{row.mean_reward:.4g}"] * shows_reward,
            f"{row.simulations_per_move:,.0f}" if row.simulations_per_move else "-",
            "-" if row.seconds_per_move is None else f"{1000 * row.seconds_per_move:,.2f}",
        )
    return table


def _reward_says_more(row: Standing) -> bool:
    """Where rewards are points or money, the wins alone hide by how much."""
    games = row.wins + row.draws + row.losses
    return row.mean_reward is not None and abs(row.mean_reward * games - row.wins - row.draws / 2) > 1e-6


def _cross_table(report: Report) -> Table:
    scores = {}
    for match in report.matches:
        if games := match.wins + match.draws + match.losses:
            share = (match.wins + match.draws / 2) / games
            scores[match.first, match.second], scores[match.second, match.first] = (
                f"{share:.0%}",
                f"{1 - share:.0%}",
            )
    names = [standing.name for standing in report.standings]
    table = _table("#", "Score against", *(str(rank + 1) for rank in range(len(names))), names=(1,))
    for rank, name in enumerate(names, 1):
        table.add_row(str(rank), name, *(scores.get((name, other), "-") for other in names))
    return table


def _matches(report: Report) -> Table:
    rank = {standing.name: number for number, standing in enumerate(report.standings, 1)}
    table = _table("Match", "W-D-L", "Pairs, 0 to 2 points", "Elo", "LOS", names=())
    for match in report.matches:
        table.add_row(
            f"#{rank[match.first]} v #{rank[match.second]}",
            f"{match.wins}-{match.draws}-{match.losses}",
            " ".join(map(str, match.pentanomial or "-")),
            f"{_signed(match.elo)} ± {match.elo_high - match.elo:.0f}",
            f"{match.los:.1%}",
        )
    return table


def _sprt(report: Report) -> list[str]:
    test, result = report.settings.sprt, report.sprt
    if not test or not result:
        return []
    first = next(iter(report.settings.agents))
    verdicts = {
        "H1": f"H1 accepted: {first} leads by more than {test.elo0:g}.",
        "H0": f"H0 accepted: {first} does not lead by {test.elo1:g}.",
        None: "No verdict yet.",
    }
    figures = f"LLR {result.llr:.2f} ({result.lower:.2f}, {result.upper:.2f})"
    return [
        f"SPRT [{test.elo0:g}, {test.elo1:g}] in {test.model} Elo: {figures}. {verdicts[result.accepted]}"
    ]


def _techniques(report: Report) -> list[str]:
    users: dict[str, list[str]] = {}
    for rank, standing in enumerate(report.standings, 1):
        if standing.techniques:
            users.setdefault(_switched_on(standing.techniques), []).append(f"#{rank}")
    return [f"Techniques of {', '.join(ranks)}: {techniques}" for techniques, ranks in users.items()]


def _switched_on(techniques: dict[str, Any]) -> str:
    return (
        ", ".join(key if value is True else f"{key}={value}" for key, value in techniques.items() if value)
        or "none"
    )


def _signed(elo: float) -> str:
    return f"{round(elo):+d}" if round(elo) else "0"
