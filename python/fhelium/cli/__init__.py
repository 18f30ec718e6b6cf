"""The `fhelium` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from fhelium.cli import run
from fhelium.errors import FheliumError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="fhelium", description="Runs tensor programs on encrypted data.")
    parser.add_argument("--version", action="version", version=f"fhelium {version('fhelium-mlir')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run.register(commands.add_parser("run", help=run.__doc__, description=run.__doc__))
    options = parser.parse_args(arguments)
    try:
        options.execute(options)
    except FheliumError as error:
        print(f"fhelium: error: {error}", file=sys.stderr)
        return 1
    return 0
