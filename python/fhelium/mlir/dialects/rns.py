"""Op classes of the `rns` dialect."""

from ._rns_ops_gen import *  # noqa: F403
