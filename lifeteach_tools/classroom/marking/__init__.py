"""`lifeteach grade`. Start at grade.py, which calls the rest in order."""
