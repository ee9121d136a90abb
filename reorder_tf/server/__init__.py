"""The HTTP server and its page: a shell over the export, which changes no translation."""
