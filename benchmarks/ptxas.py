"""What NVIDIA's assembler makes of our PTX."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from importlib.metadata import files
from pathlib import Path


def assemble(sources: Sequence[str], chip: str) -> dict[str, int]:
    """The registers of each kernel. It is an error if one of them spills."""
    ptxas = next(file for file in files("nvidia-cuda-nvcc") or () if file.name == "ptxas").locate()
    header, mark = sources[0].partition(".address_size 64")[:2]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.ptx").write_text(
            header + mark + "".join(each.partition(mark)[2] for each in sources)
        )
        command = [str(ptxas), "--verbose", f"--gpu-name={chip}", "all.ptx"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    found = re.findall(r"properties for (\w+)\s+(.*)\n.*Used (\d+) registers", done.stderr)
    if done.returncode or len(found) != len(sources):
        raise RuntimeError(f"ptxas failed for {chip}:\n{done.stderr}")
    for name, memory, _ in found:
        if memory != "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads":
            raise RuntimeError(f"{name} spills on {chip}: {memory}")
    return {name: int(registers) for name, _, registers in found}
