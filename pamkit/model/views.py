"""The ways to show a model, as methods of it."""


class Views:
    """Methods of `Model` whose work is done in `pamkit.report`."""
