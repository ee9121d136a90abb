"""How the network reads a hint: a target word that follows its source words (Dinu et al. 2019).

A source id is a piece plus one of the factors below, or else a plain piece.
"""

FACTOR = 1 << 20  # More than any vocabulary holds.
HINTED = 1 * FACTOR  # A piece of a source word that has a hint.
REQUIRED = 2 * FACTOR  # A piece of the target's vocabulary, in a hint that must be written.
OPTIONAL = 3 * FACTOR  # Likewise, in one that may be passed over.
FACTORS = 4


def folded(text: str) -> str:
    """As a stem is looked for: letter by letter, in one case, and with one kind of space."""
    return "".join(" " if own.isspace() else own.upper()[0].lower()[0] for own in text)
