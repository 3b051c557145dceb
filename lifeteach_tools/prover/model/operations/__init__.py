"""What Python and NumPy do to symbolic values. Nothing here looks at source code.

Open library.py first: it lists the built-ins, and is where to add one. numpy_library.py does the
same for NumPy. They are made from numbers.py, sequences.py, arrays.py, subscripts.py, streams.py
and comparisons.py.
"""
