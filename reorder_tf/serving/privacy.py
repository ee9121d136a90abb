"""Takes the words that training showed only once out of an export, since even a hash confirms a guess."""

import copy
from collections.abc import Container

import regex

from reorder_tf.preorder import Preorderer
from reorder_tf.text.codec import Codec
from reorder_tf.text.rules import Splitter
from reorder_tf.text.spans import JOIN

# The words that sentences begin or end with, in the rules that part them.
_LEARNT_WORDS = regex.compile(r"(?<=\\p\{Zs\}\(\?:)[\p{L}\p{M}|]+(?=\))")


def without_singletons(codec: Codec, preorderer: Preorderer) -> Codec:
    """The preorderer's lexicon tells of the words whose uses the codec has not counted."""
    repeated, private = preorderer.annotator.lexicon.repeated, copy.copy(codec)
    if known := codec.known:
        translated = {token: uses for token, uses in known.translated.items() if uses > 1}
        kept = tuple(token for token in known.kept if token in repeated)
        private.known = known.model_copy(update={"translated": translated, "kept": kept})
    private.source = _with_words_of(codec.source, repeated)
    return private


def _with_words_of(splitter: Splitter, tokens: Container[str]) -> Splitter:
    def allowed(listed: regex.Match[str]) -> str:
        return "|".join(word for word in listed[0].split("|") if splitter.normalize(word) in tokens) or JOIN

    cuts = tuple(
        (_LEARNT_WORDS.sub(allowed, pattern), replacement) for pattern, replacement in splitter.rules.cuts
    )
    return Splitter(splitter.rules.model_copy(update={"cuts": cuts}))
