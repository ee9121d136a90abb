"""The errors that a user can mend."""


class InputError(ValueError):
    """Bad input. The message names the cause, and the command line prints it without a traceback."""
