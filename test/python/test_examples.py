"""The examples on real data. Each exits with a message if a result misses its tolerance."""

import re
import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "options", "score"),
    [("logistic_regression", [], "accuracy"), ("nearest_neighbours", ["--queries", "50"], "same digit")],
)
def test_example(name, options, score, capsys, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(sys, "argv", [name, *options])
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert re.search(r"^agreement +(\d+) of \1 ", printed, re.M)
    assert float(re.search(rf"^{score} +(\S+)%", printed, re.M)[1]) >= 85
