"""The error that users of a model are meant to read."""


class ModelInputError(ValueError):
    """A row, an encoder or a setting that the model cannot work with."""
