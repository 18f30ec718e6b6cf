"""The examples in the manual are true."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from fhelium.cli import main

ROOT = Path(__file__).parents[2]


def test_python_example(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    exec(code, {})
    assert "128-bit security" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "last_line"),
    [
        ("custom_pipeline", "The decrypted result is masked."),
        ("pinned_ntt", "The pinned NTT and the selected one give the same bits."),
        ("custom_implementation", "Calls for each exponent: Counter({"),
    ],
)
def test_example_scripts(name, last_line, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines()[-1].startswith(last_line)


@pytest.mark.parametrize("page", ["approximation", "materials", "ops", "scripting"])
def test_python_in_the_manual(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / f"{page}.md").read_text(), re.S)
    assert blocks
    exec("\n".join(blocks), {})


def test_layout_pictures(capsys):
    page = (ROOT / "docs" / "layouts.md").read_text()
    examples = re.findall(r"^\$ fhelium (.*)\n((?:[^$`].*\n)+)", page, re.M)
    assert examples
    for command, picture in examples:
        assert main(shlex.split(command)) == 0
        assert capsys.readouterr().out == picture
