"""`lifeteach export`: the course as web pages. Start at export.py."""
