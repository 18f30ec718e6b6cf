"""The README's example runs."""

import re
from pathlib import Path


def test_python_example(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "README.md").read_text(), re.S)
    exec(code, {})
    assert "128-bit security" in capsys.readouterr().out
