"""Op classes of the `rotom` dialect."""

from ._rotom_ops_gen import *  # noqa: F403
