"""The lessons' diagrams and widgets. Start at draw.py."""
