"""The `fhelium` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from fhelium.cli import layout, run, tune
from fhelium.errors import FheliumError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise FheliumError(f"{message}; see '{self.prog} --help'")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="fhelium", description="Runs tensor programs on encrypted data.")
    parser.add_argument("--version", action="version", version=f"fhelium {version('fhelium-mlir')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in {"run": run, "layout": layout, "tune": tune}.items():
        command.register(commands.add_parser(name, help=command.__doc__, description=command.__doc__))
    try:
        options = parser.parse_args(arguments)
        options.execute(options)
    except FheliumError as error:
        print(f"fhelium: error: {error}", file=sys.stderr)
        return 1
    return 0
