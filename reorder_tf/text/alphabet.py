"""The letters of a corpus that a keyboard may lack."""

import regex

from reorder_tf.text.codec import Codec

_BEYOND_ASCII = regex.compile(r"(?![\0-\x7f])[\p{L}\p{M}\u200c]")
_MOST = 400  # Ethiopic fits. Han and Hangul are not typed with a key for each.


def unusual_letters(codec: Codec) -> tuple[str, str]:
    """The source's and the target's letters and marks beyond ASCII, in Unicode's order."""
    if codec.translator:  # Its pieces are of other languages too.
        return _letters(codec.translator.characters[0]), _letters(codec.translator.characters[1])
    source = "".join(codec.source_subwords.surfaces)
    if codec.known:  # The pieces may be shared with the target, and these words are not.
        words = "".join(codec.known.translated)
        source = words.upper() if codec.known.all_capitals else words
    return _letters(source), _letters("".join(codec.target_subwords.surfaces))


def _letters(text: str) -> str:
    found = set(_BEYOND_ASCII.findall(text))
    found -= {letter.upper() for letter in found if letter.upper() != letter}  # A shift key gives those.
    return "".join(sorted(found)) if len(found) <= _MOST else ""
