"""Parses a file in another process first, since MLIR's parsers and verifiers abort on some malformed ops."""

import subprocess
import sys
from pathlib import Path

from fhelium import native
from fhelium.errors import FheliumError

# Runs fhelium-opt from the library, which takes a fraction of the time that importing torch would.
_SCRIPT = """
import ctypes, sys
words = b"fhelium-opt --allow-unregistered-dialect --mlir-disable-threading --emit-bytecode".split()
ctypes.CDLL(sys.argv[1]).fheliumOptMain(len(words), (ctypes.c_char_p * (len(words) + 1))(*words))
"""


def check_survives(name: str, content: str | bytes) -> None:
    """Raises only if MLIR would end the process. It reports other faults itself, with their lines."""
    library = next(Path(native.library.__file__).parent.glob("libFhelium.*"))
    trial = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _SCRIPT, library],
        input=content.encode() if isinstance(content, str) else content,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        check=False,
    )
    if trial.returncode < 0:
        raise FheliumError(
            f"{name} is so malformed that MLIR aborts on it; export it again, or check the axes and the "
            "types of the ops that were written by hand"
        )
