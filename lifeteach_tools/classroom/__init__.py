"""Building, handing out and marking the lessons."""
