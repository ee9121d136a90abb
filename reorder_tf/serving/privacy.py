"""Takes the corpus's words out of an export.

An export spells out no word but its subword pieces. A hash confirms a guess, so a word seen once has none.
"""

import copy

from reorder_tf.preorder import Preorderer
from reorder_tf.text.codec import Codec
from reorder_tf.text.rules import Splitter
from reorder_tf.text.sentences import with_only_words


def without_private_words(codec: Codec, preorderer: Preorderer) -> Codec:
    """The tokenizer that an export may hold. Only the preorderer has counted the `kept` words."""
    repeated, public = preorderer.annotator.word_ids.repeated, copy.copy(codec)
    if known := codec.known:
        translated = {token: uses for token, uses in known.translated.items() if uses > 1}
        kept = tuple(token for token in known.kept if token in repeated)
        public.known = known.model_copy(update={"translated": translated, "kept": kept})
    pieces = {codec.source.normalize(piece) for piece in codec.source_subwords.surfaces}
    cuts = with_only_words(codec.source.rules.cuts, lambda word: codec.source.normalize(word) in pieces)
    public.source = Splitter(codec.source.rules.model_copy(update={"cuts": cuts}))
    return public
