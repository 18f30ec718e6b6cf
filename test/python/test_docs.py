"""The examples in the manual are true."""

import re
import shlex
from pathlib import Path

from fhelium.cli import main

ROOT = Path(__file__).parents[2]


def test_python_example(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    exec(code, {})
    assert "128-bit security" in capsys.readouterr().out


def test_layout_pictures(capsys):
    page = (ROOT / "docs" / "layouts.md").read_text()
    examples = re.findall(r"^\$ fhelium (.*)\n((?:[^$`].*\n)+)", page, re.M)
    assert examples
    for command, picture in examples:
        assert main(shlex.split(command)) == 0
        assert capsys.readouterr().out == picture
