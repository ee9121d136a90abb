"""What one row of a request may hold."""

OK = "ok"
MAX_BYTES = 100_000
MAX_SENTENCE_WORDS = 90  # A longer sentence is translated in stretches.
MAX_BEAM = 16
MAX_LENGTH_PENALTY = 4
