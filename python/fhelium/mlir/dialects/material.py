"""Op classes of the `material` dialect."""

from ._material_ops_gen import *  # noqa: F403
