"""Settles the spaces around marks. Markdown and reST read `**this**` as markup, but not `** this**`."""

import tensorflow as tf

from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.source.reading import Words
from reorder_tf.text import markup
from reorder_tf.text.rules import Rewrites
from reorder_tf.text.spans import CLOSE, OPEN, VALUE

# Finer marks, for a pair that hugs its words and for a span that touches none. Noncharacters too.
_OPEN, _CLOSE, APART = "\ufddb", "\ufddc", "\ufddd"
MARK = f"[{_OPEN}-{APART}]"

_DEPTH = 3  # Of marks that follow one another with spaces between.
_OPENING, _CLOSING = OPEN + _OPEN, CLOSE + _CLOSE
_MARKS = _OPENING + _CLOSING + VALUE + APART
_WORD = rf"[^\pZ{_MARKS}]*[\pL\pN](?:[^\pZ{_MARKS}]*[\pL\pM\pN])?"
_NO_WORD = rf"[^\pL\pN{_MARKS}]*"
# What docutils lets stand before a mark, and after one. CommonMark allows all of it.
_MAY_PRECEDE = rf" \-/'\"(\p{{Pi}}\p{{Pf}}„‚–—（「『，。、：{_OPENING}"
_MAY_FOLLOW = rf" \-/'\".,:;!?)\p{{Pi}}\p{{Pf}}–—…）」』，。、：；！？،؛؟।{_CLOSING}"

REWRITES: Rewrites = (
    # A pair that the network left empty takes in the next word, or else the last, or shows the gap.
    (f"({_OPEN}[{_OPENING}]*){_NO_WORD}([{_CLOSING}]+) *({_WORD})", r"\1 \3\2"),
    (f"({_WORD}) *([{_OPENING}]+){_NO_WORD}([{_CLOSING}]*{_CLOSE})", r"\2 \1\3"),
    (f"({_OPEN}){_NO_WORD}({_CLOSE})", r"\1…\2"),
    # An opening tag takes the space of the word that it opens.
    *((rf"([{_OPENING}]+)\pZ+", r" \1"),) * _DEPTH,
    *((rf"\pZ+([{_CLOSING}]*{_CLOSE})", r"\1 "),) * _DEPTH,
    (f"([^{_MAY_PRECEDE}])([{_OPEN}{APART}])", r"\1 \2"),
    (f"([{_CLOSE}{APART}])([^{_MAY_FOLLOW}])", r"\1 \2"),
    (f"({_CLOSE}) +([.,](?: |$))", r"\1\2"),
    (_OPEN, OPEN),
    (_CLOSE, CLOSE),
    (APART, VALUE),
)


def marks_of(words: Words, space: str) -> tf.Tensor:
    """[words]. In a target that has no `space`, only what would not parse without one gets one."""
    apart = words.is_span & matches(words.bare, markup.STANDS_APART)
    hugs = ~matches(words.bare, markup.TAG) if space else apart
    return tf.where(
        words.mark == OPEN,
        tf.where(hugs, _OPEN, OPEN),
        tf.where(words.mark == CLOSE, tf.where(hugs, _CLOSE, CLOSE), tf.where(apart, APART, VALUE)),
    )
