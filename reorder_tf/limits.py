"""What a request may hold."""

OK = "ok"
END_OF_CONTEXT = "\x04"  # As in gettext, a row is a text, or a context, this character and a text.
DRAFT_CONFIDENCE = 0.9  # The most that a row gets if the memory has a part in it, but has not approved it.
MAX_BYTES = 100_000  # In one row.
MAX_REQUEST_BYTES = 1_000_000
MAX_COUNTED_N_BEST = MAX_REQUEST_BYTES // MAX_BYTES  # A byte counts n_best times, but one row always fits.
MAX_SENTENCE_WORDS = 90  # A longer sentence is translated in chunks. An export may choose a lower limit.
MAX_TERM_WORDS = 12
MAX_BEAM = 16
MAX_LENGTH_PENALTY = 4
