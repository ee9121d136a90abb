"""What a request may hold."""

OK = "ok"
MAX_BYTES = 100_000  # In one row.
MAX_REQUEST_BYTES = 1_000_000
MAX_COUNTED_N_BEST = MAX_REQUEST_BYTES // MAX_BYTES  # A byte counts n_best times, but one row always fits.
MAX_SENTENCE_WORDS = 90  # A longer sentence is translated in chunks.
MAX_TERM_WORDS = 12
MAX_BEAM = 16
MAX_LENGTH_PENALTY = 4
