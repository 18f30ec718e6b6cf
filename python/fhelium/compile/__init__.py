"""From a tensor program to an executable."""

from fhelium.compile.compilation import Compilation
from fhelium.compile.driver import build
from fhelium.compile.executable import Executable
from fhelium.compile.program import Program
from fhelium.compile.report import Report

__all__ = ["Compilation", "Executable", "Program", "Report", "build"]
