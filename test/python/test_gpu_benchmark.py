"""The GPU benchmark, on the emulator and a small ring."""

from benchmarks import gpu as benchmark

from fhelium import CkksConfig
from fhelium.backend import EmulatedGpu

CONFIG = CkksConfig(13, [40] * 3)


def test_counts(capsys):
    benchmark.print_counts(CONFIG)
    *_, last_grid, total = capsys.readouterr().out.splitlines()
    assert total.startswith(f"A rotation is {last_grid.split()[0]} launches")


def test_times(capsys, monkeypatch):
    monkeypatch.setattr(benchmark, "measure", lambda call: 1e-6)
    monkeypatch.delitem(benchmark.MODEL_TARGETS, "lenet")  # Too large to emulate quickly.
    benchmark.print_times(EmulatedGpu(), CONFIG)
    assert capsys.readouterr().out.count("at most") == 5
