"""Runs the .mlir tests with the tools on PATH: `PATH=.venv/bin:$PATH lit test`."""

# ruff: noqa: F821 (lit defines `config`)

import os
from pathlib import Path

import lit.formats

here = Path(__file__).resolve().parent

config.name = "Fhelium"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["python"]
config.test_source_root = str(here)
config.test_exec_root = str(here.parent / "build" / "test")

# Tests run in another folder, where a relative entry would find nothing.
config.environment["PATH"] = os.pathsep.join(map(os.path.abspath, os.get_exec_path()))
config.substitutions.append((r"\bFileCheck\b", "filecheck"))
