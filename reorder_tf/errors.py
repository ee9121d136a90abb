"""The errors that a user can mend."""


class InputError(ValueError):
    """Bad input. The message names the cause, and the command line prints it without a traceback.

    `flags` is further advice that names flags of the command line. A web page shows `without_flags`.
    """

    def __init__(self, message: str, flags: str = "") -> None:
        super().__init__(f"{message} {flags}" if flags else message)
        self.without_flags = message


class OtherFormat(InputError):
    """A sound file is not of the kind that its ending suggests, as when an .xml file is a site map."""
