"""Show which element a layout puts in each slot."""

import argparse

from fhelium import rotom


def register(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "layout", metavar="LAYOUT", help="such as '#rotom.layout<n = 4, dims = [[R:2], [0:2]]>'"
    )
    parser.add_argument("--shape", type=int, nargs="*", metavar="SIZE", help="default: as large as fits")
    parser.set_defaults(execute=lambda options: print(rotom.show(options.layout, options.shape)))
