"""The keys that a text is stored and looked up under, from the strictest to the loosest."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.ops.text import GraphSplitter, matches
from reorder_tf.graph.source.requests import ICU_MESSAGE
from reorder_tf.text.numbers import NUMBER
from reorder_tf.text.sentences import WHITE

# The levels. ANY_EDGES ignores the white space around a text, and ANY_CONTEXT its context. Each later level
# also ignores what those before it do, except that ANY_SLOTS heeds case and closing punctuation again.
EXACT, ANY_EDGES, ANY_CONTEXT, ANY_SPACING, ANY_CASE, ANY_SLOTS, ANY_SLOTS_AND_CASE, SIMILAR = range(8)
EDGE = f"[{WHITE}]*"
CLOSING = r"\p{Zs}*[.!?:;…。！？：；؟؛۔։।॥።]+$"
CAPITALS, CAPITALISED, LOWER_CASE = "AA", "Aa", "aa"
_CASINGS = (
    (r"\P{Ll}*\p{Lu}\P{Ll}*\p{Lu}\P{Ll}*", CAPITALS),
    (r"(?s)\p{Lu}.*", CAPITALISED),
    (r"(?s)\p{Ll}.*", LOWER_CASE),
)


class Query(NamedTuple):
    """Texts as the memory sees them. A slot is a protected span or a number."""

    keys: tf.Tensor  # [texts, levels]
    has_words: tf.Tensor  # [texts]
    casing: tf.Tensor  # [texts]
    closing: tf.Tensor  # [texts] its closing punctuation
    slots: tf.Tensor  # [slots]
    owner: tf.Tensor  # [slots]


def slot_pattern(splitter: GraphSplitter) -> str:
    return f"{splitter.span}|{NUMBER}"


def query_of(texts: tf.Tensor, contexts: tf.Tensor, splitter: GraphSplitter) -> Query:
    """`texts` and `contexts` are [texts]."""
    stripped = tf.strings.regex_replace(texts, f"^{EDGE}|{EDGE}$", "")
    masked, slots, owner = text.masked(stripped, slot_pattern(splitter))
    tidy = splitter.clean(masked)
    # Normalising would drop the spaces, and `not able` is not `notable`.
    folded = splitter.normalized(text.rewrite(tidy, ((CLOSING, ""), (" ", "\t"))))
    kinds = _kinds(slots, splitter.rules.syntax)
    written, of_a_kind, values_alike = (
        flat.join(flat.APART + view, owner, tf.size(texts))
        for view in (slots, kinds, tf.where(kinds == "0", "%", kinds))
    )
    keys = (
        contexts + flat.APART + texts,
        contexts + flat.APART + stripped,
        texts,
        tidy + written,
        folded + written,
        tidy + of_a_kind,
        folded + of_a_kind,
        folded + values_alike,
    )
    return Query(
        tf.stack([str(level) + key for level, key in enumerate(keys)], 1),
        matches(tidy, r"(?s).*\pL.*"),
        _casing(tidy),
        tf.strings.strip(closing_of(tidy)),
        slots,
        owner,
    )


def literal_keys(source: str, context: str) -> tuple[bytes, bytes]:
    """The keys of the levels EXACT and ANY_CONTEXT, as `query_of` makes them."""
    return f"{EXACT}{context}".encode() + flat.APART + source.encode(), f"{ANY_CONTEXT}{source}".encode()


def closing_of(masked: tf.Tensor) -> tf.Tensor:
    """The closing punctuation of each text, with the space before it."""
    return tf.strings.regex_replace(masked, f"(?s)^.*?({CLOSING}|$)", r"\1")


def _kinds(slots: tf.Tensor, syntax: str) -> tf.Tensor:
    """Only slots of one kind stand in for each other. A slot of no listed kind matches only itself."""
    has_name = matches(slots, r"(?s).*(?:[\pL\pN@]|\{\}).*") & ~matches(slots, f"&.*;|{ICU_MESSAGE}")
    kinds = tf.where(has_name, tf.where(matches(slots, syntax), "%", "@"), "=" + slots)
    tags = tf.strings.regex_replace(slots, r"(?s)^(</?[^\s/>]*).*", r"\1")
    return tf.where(matches(slots, NUMBER), "0", tf.where(matches(slots, "(?s)<.*"), tags, kinds))


def _casing(masked: tf.Tensor) -> tf.Tensor:
    casing = tf.zeros_like(masked)
    for pattern, name in reversed(_CASINGS):
        casing = tf.where(matches(masked, pattern), name, casing)
    return casing
