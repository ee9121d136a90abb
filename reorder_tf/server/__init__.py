"""The HTTP server and its page: they only call the export, and change no translation."""
