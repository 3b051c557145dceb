"""The kernel connection that a JupyterHub's configuration names."""

from lifeteach_tools.classroom.connection import PromptConnection

__all__ = ["PromptConnection"]
