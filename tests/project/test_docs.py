"""The examples of the README, the docs and `examples/` run, and their links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

from mcts.check import check_game

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = tmp_path / f"page_{page.stem.replace('-', '_')}.py"
    script.write_text("\n".join(examples(page)), encoding="utf-8")
    assert "mcts" in runpy.run_path(str(script))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_array_board_example_is_a_sound_game():
    example = runpy.run_path(str(ROOT / "examples" / "ultimate_tictactoe.py"))
    assert check_game(example["UltimateTicTacToe"](), games=10, seconds=1).compiled


def test_the_self_play_example_learns():
    before, *_, after = runpy.run_path(str(ROOT / "examples" / "self_play.py"))["train"](rounds=2, games=100)
    assert before < 0.65 < 0.8 < after
