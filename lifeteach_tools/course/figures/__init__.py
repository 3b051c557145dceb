"""The lessons' diagrams and widgets. Open draw.py first.

draw.py checks the arguments of each still picture, which diagrams.py (boards), bit_diagrams.py
(words) or overview.py (the course map) then draws. live.py is the board to draw on and play, and
explore/ holds the smaller widgets. stepper.py is the stepper, and life_view.py its view of Life.
"""
