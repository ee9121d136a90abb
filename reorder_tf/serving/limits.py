"""What a request may hold."""

OK = "ok"
MAX_BYTES = 100_000  # In one row.
MAX_REQUEST_BYTES = 1_000_000
MAX_SENTENCE_WORDS = 90  # A longer sentence is translated in stretches.
MAX_TERM_WORDS = 12
MAX_BEAM = 16
MAX_LENGTH_PENALTY = 4
