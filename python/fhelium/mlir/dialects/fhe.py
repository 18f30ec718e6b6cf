"""Op classes of the `fhe` dialect."""

from ._fhe_ops_gen import *  # noqa: F403
