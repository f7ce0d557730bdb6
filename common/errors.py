"""The error that users are meant to read."""


class UserError(ValueError):
    """A mistake in the user's input or settings. The command line prints it without a traceback."""
