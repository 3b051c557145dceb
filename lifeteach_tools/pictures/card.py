"""A result that is text at a prompt, and a card with a table or a picture in Jupyter."""


class Rich:
    """A subclass has `status`, `heading`, `message` and `panels`: see display/results.py."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        # The engines' one import that points up: it runs only when Jupyter asks.
        from lifeteach_tools.pictures.results import as_html

        return as_html(self)
