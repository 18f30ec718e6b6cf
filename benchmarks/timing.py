"""One way to time a call, for us and for the peers."""

import statistics
import time
from collections.abc import Callable

_LEAST_RUNS = 5
_LEAST_SECONDS = 1


def measure(call: Callable[[], object]) -> float:
    """The median seconds of at least five calls and one second, after one call to warm up."""
    call()
    times: list[float] = []
    deadline = time.perf_counter() + _LEAST_SECONDS
    while len(times) < _LEAST_RUNS or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
