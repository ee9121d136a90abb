"""What the server takes on. docs/server.md states these."""

MAX_BODY_BYTES = 1_000_000
MAX_WAIT_SECONDS = 60  # For a request's header, for its body, and for a client to go on reading its answer.
MAX_TEXTS = 4096
MAX_TEXT_BYTES = 1_000_000  # The text to translate in one request or file.
MAX_OPEN_REQUESTS, MAX_OPEN_REQUESTS_EACH = 256, 64
SHARED_RATE = 600  # Requests a minute from one address.

SHORT_REQUEST_BYTES = 2000  # These have a queue of their own, so they never wait for a file.
MAX_WAITING_BYTES = 2_000_000  # In each queue.

MAX_FILE_BYTES = 10_000_000
MAX_OPEN_FILES, SHORT_HTML_BYTES = 4, 20_000  # Longer HTML counts as a file.
DOWNLOAD_SECONDS, MAX_DOWNLOAD_BYTES = 600, 100_000_000

MAX_SUGGESTION_CHARACTERS, MAX_SUGGESTIONS = 2000, 10_000
