"""What the lessons import to draw with. The code is in lifeteach_tools."""
