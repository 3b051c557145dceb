"""The save hook that a JupyterHub's configuration names."""

from lifeteach_tools.classroom.stored import pre_save_hook

__all__ = ["pre_save_hook"]
