"""Runs launch plans on a GPU, or on an emulation of one."""
