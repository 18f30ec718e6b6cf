"""Cost profiles: how fast a machine runs the kernels."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.mlir import ir


@dataclass(frozen=True)
class Profile:
    """The fields of `#fhe.profile`, in nanoseconds per word. Its file is this as JSON."""

    ntt: float
    term: float
    sum: float
    stream: float

    def attach(self, module: ir.Operation) -> None:
        text = ", ".join(f"{name} = {time:.17e}" for name, time in asdict(self).items())
        with native.diagnosed():
            module.attributes["fhe.profile"] = ir.Attribute.parse(f"#fhe.profile<{text}>", module.context)

    def save(self, path: Path) -> None:
        try:
            path.write_text(json.dumps(asdict(self), indent=2) + "\n")
        except OSError as error:
            raise FheliumError(f"cannot write {path}: {error.strerror}") from None


def read_target(target: object) -> Profile | None:
    """The profile that `build`'s `target` names. None stands for the built-in one."""
    if target == "cpu":
        return None
    if not isinstance(target, str | os.PathLike) or not os.path.isfile(target):
        raise FheliumError(
            f"target {target!r} is neither 'cpu' nor the file of a profile from `fhelium tune`"
        )
    try:
        times = {name: float(time) for name, time in json.loads(Path(target).read_bytes()).items()}
        if all(0 < time < 1e6 for time in times.values()):
            return Profile(**times)
    except (OSError, ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        pass
    raise FheliumError(f"{target} is not a profile as `fhelium tune` writes it")
