"""Running a function that a student wrote: within limits, with its source, and traced."""
