"""Pictures and widgets: the only code that imports matplotlib or the widget libraries."""
