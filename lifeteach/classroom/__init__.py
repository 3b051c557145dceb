"""What handouts and Jupyter servers import. The code is in lifeteach_tools."""
