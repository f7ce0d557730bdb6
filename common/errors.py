"""The errors that users are meant to read."""

import errno
import os

# Each library raises its own type of error for these, but passes the system's words on. The last are SQLite's.
_NO_ROOM = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "disk is full")


class UserError(ValueError):
    """A mistake in the user's input or settings. The command line prints it without a traceback."""


def lack_of_room(error: BaseException | None) -> str | None:
    """The line that tells of a full disk, if that is what led to this error."""
    if error is None:
        return None
    lines = (line for line in reversed(str(error).splitlines()) if any(words in line for words in _NO_ROOM))
    return next(lines, None) or lack_of_room(error.__cause__ or error.__context__)
