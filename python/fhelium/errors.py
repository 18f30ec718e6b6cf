"""The one exception that a user's mistake raises."""


class FheliumError(Exception):
    """Says what is wrong, where, and what to do about it."""
