"""Turns hypotheses into text, in the graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex
import tensorflow as tf

from reorder_tf.decoding.beam_search import TargetPieces
from reorder_tf.decoding.candidates import IMPOSSIBLE
from reorder_tf.decoding.control_flow import take, when
from reorder_tf.decoding.ranking import Hypotheses
from reorder_tf.decoding.stems import spelling_of
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.ops.text import in_capitals, matches
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Layout, Words
from reorder_tf.graph.target import spacing
from reorder_tf.text import spans
from reorder_tf.text.codec import Codec
from reorder_tf.text.known_words import CAPITALISED
from reorder_tf.text.rules import BINDER, TextRules, any_of
from reorder_tf.text.scripts import SPACED_ALPHANUMERIC
from reorder_tf.text.subwords import CLOSE_TAG, COPY_GLUED, COPY_SPACED, END, OPEN_TAG, PAD

_MARKUP_SIGNS = "*`~|[]"
_MARKUP_SIGN = any_of(_MARKUP_SIGNS)


class Surroundings(NamedTuple):
    """What writing must know of each source word. Each is [words], or [sentences, source] in a batch."""

    text: tf.Tensor  # As the target writes it if it is copied, with its spaces marked.
    opening_text: tf.Tensor  # The same, at the start of a sentence.
    is_spaced: tf.Tensor
    touches_before: tf.Tensor  # A letter or digit.
    touches_after: tf.Tensor
    is_number: tf.Tensor
    in_template: tf.Tensor  # Its row may be a format string, and a program may choke on one more sign.
    in_markup: tf.Tensor  # One more `*` might be read as a mark, and its sentence has none as text.
    continues: tf.Tensor  # Its chunk of a long sentence is not the first, and begins with no capital.
    goes_on: tf.Tensor  # Its chunk is not the last.
    mark: tf.Tensor  # Stands for it until the spaces around it are settled.


def surroundings_of(layout: Layout, copied: Copied, target: TextRules) -> Surroundings:
    words = layout.words
    is_syntax = matches(words.bare, f"(?s).*[{spans.SIGNS}{{}}].*")
    in_template = tf.gather(layout.in_rows(layout.in_sentences(is_syntax)), layout.row)
    has_sign = matches(words.bare, f"(?s).*{_MARKUP_SIGN}.*")
    is_marked = matches(layout.segments.written, f"(?s)_+|.*{_MARKUP_SIGN}.*")
    mark = spacing.marks_of(words, target.space)
    in_markup = tf.gather(flat.count(is_marked, layout.segments.row, layout.rows) > 0, layout.row)
    in_markup |= layout.in_sentences(matches(mark, spacing.MARK))
    in_markup &= ~layout.in_sentences(has_sign & ~words.is_span)
    is_spaced = words.written != words.bare
    begins, ends = (
        matches(words.bare, edge) for edge in (f"{SPACED_ALPHANUMERIC}.*", f".*{SPACED_ALPHANUMERIC}")
    )
    written = tf.strings.regex_replace(copied.text, " ", spans.INNER_SPACE)
    adapts = copied.is_term & ~words.is_span & (copied.text != words.bare)
    cased = when(
        adapts, lambda: _in_sentence_case(written, adapts, words, copied, target), (written, written)
    )
    is_later = ~flat.starts(layout.segment)
    continues = is_later & ~matches(tf.gather(words.bare, layout.word_splits[:-1]), CAPITALISED)
    return Surroundings(
        *cased,
        is_spaced,
        ~is_spaced & flat.shifted(ends, 1, False),
        flat.shifted(begins & ~is_spaced, -1, False) & ~matches(words.bare, ".*%"),
        matches(written, r"\p{Nd}.*"),
        *take(
            (in_template, in_markup, continues, flat.shifted(is_later, -1, False)), layout.sentence_of_word
        ),
        tf.where(copied.is_term, spans.VALUE, mark),
    )


def _in_sentence_case(
    written: tf.Tensor, adapts: tf.Tensor, words: Words, copied: Copied, target: TextRules
) -> tuple[tf.Tensor, tf.Tensor]:
    """Within a sentence and at its start. A term follows its case, unless it has capitals of its own."""
    first = flat.starts(words.segment)
    opens_with_capital = tf.gather(
        tf.boolean_mask(matches(words.bare, CAPITALISED), first), tf.cumsum(tf.cast(first, tf.int32)) - 1
    )
    written = tf.where(adapts & copied.is_shouted, in_capitals(written, target), written)
    head, tail = (tf.strings.regex_replace(written, "(?s)^(.)(.*)", part) for part in (r"\1", r"\2"))
    opens = adapts & opens_with_capital & matches(written, r"\P{Lu}*")
    return written, tf.where(opens, in_capitals(head, target) + tail, written)


class Writer:
    def __init__(self, codec: Codec) -> None:
        self._rules, subwords = codec.target.rules, codec.target_subwords
        marks = {
            COPY_SPACED: spans.VALUE,
            COPY_GLUED: spans.VALUE,
            OPEN_TAG: spans.OPEN,
            CLOSE_TAG: spans.CLOSE,
        }
        reserved = [marks.get(piece, "") for piece in range(subwords.reserved)]
        self.surfaces = reserved + [
            piece.replace(BINDER, " ") for piece in subwords.surfaces[subwords.reserved :]
        ]
        self._is_copy = np.array(
            [piece in marks and piece < subwords.reserved for piece in range(len(subwords))]
        )
        stray_marks = dict.fromkeys(map(ord, set(_MARKUP_SIGNS + "_") - set(self._rules.letters)))
        self._unmarked = [surface.translate(stray_marks) for surface in self.surfaces]
        self._opens = self._where(f"^{SPACED_ALPHANUMERIC}")
        self._opens_with_digit = self._where(r"^\p{N}")
        self._closes = self._where(f"{SPACED_ALPHANUMERIC}$")
        self._ends_clause = self._where("[.,;:!?،؛؟]$")
        self._ends_sentence = self._where(r"^ ?\p{Sentence_Terminal}$")
        self._lowered = _lowered(self.surfaces)
        syntax = spans.SYNTAX_CHARACTERS if codec.source.rules.syntax else ""
        self._is_sign = self._where(rf"^ ?\d*[{spans.SIGNS}][.,]?$") & bool(syntax)
        self._is_currency = self._where(r"\$$")
        self._may_follow_sign = self._where(r"^ |^[^\w(#*+%$-]?$")
        unfit = self._where(f"[{syntax}\ufffc]|{spans.RESERVED_CHARACTER}") & ~self._is_sign
        unfit[: subwords.reserved] = True
        banned = np.where(unfit, IMPOSSIBLE, 0).astype(np.float32)
        self.vocabulary = TargetPieces(banned, self._where("^ "), spelling_of(self.surfaces))

    def _where(self, pattern: str) -> np.ndarray:
        return np.array([bool(found) for found in map(regex.compile(pattern).search, self.surfaces)])

    def spell(self, found: Hypotheses, source: Surroundings) -> tuple[tf.Tensor, tf.Tensor]:
        """Each piece's text, with a mark for what is copied, and what that mark stands for, or nothing.

        Both are [sentences, n best, time].
        """
        pieces = when(
            source.continues | source.goes_on, lambda: self._as_chunks(found.pieces, source), found.pieces
        )
        before = flat.shifted(pieces, 1, PAD)
        word = Surroundings(*(tf.gather(part, found.positions, batch_dims=1) for part in source))
        is_copy = tf.gather(self._is_copy, pieces)
        is_value = is_copy & ((word.mark == spans.VALUE) | (word.mark == spacing.APART))
        after_value = flat.shifted(is_value, 1, False)
        as_in_source = is_value & after_value & (found.positions == flat.shifted(found.positions, 1, 0) + 1)
        # A copied word touches a letter or a digit only where it did in the source, or it would change.
        may_touch = flat.shifted(word.touches_after, 1, False) & ~tf.gather(self._opens_with_digit, pieces)
        spaced = (
            ((pieces == COPY_SPACED) & (word.mark != spans.CLOSE))
            | (is_value & (after_value | (tf.gather(self._closes, before) & ~word.touches_before)))
            | (is_value & word.is_spaced & ~word.is_number & tf.gather(self._ends_clause, before))
            | (after_value & tf.gather(self._opens, pieces) & ~may_touch)
        )
        spaced = tf.where(as_in_source, word.is_spaced, spaced) | self._parts_from_sign(pieces, before, word)
        unmarked = tf.gather(self._unmarked, pieces)
        surfaces = tf.where(source.in_markup[:, :1, None], unmarked, tf.gather(self.surfaces, pieces))
        unsigned = tf.gather([regex.sub(f" ?[{spans.SIGNS}]", "", piece) for piece in self.surfaces], pieces)
        stray = tf.gather(self._is_sign, pieces) & source.in_template[:, :1, None]
        spelled = tf.where(spaced, " ", "") + tf.where(
            is_copy, word.mark, tf.where(stray, unsigned, surfaces)
        )
        copied = tf.where(before == PAD, word.opening_text, word.text)
        return spelled, tf.where(is_copy, copied, "")

    def _as_chunks(self, pieces: tf.Tensor, source: Surroundings) -> tf.Tensor:
        """The network writes each chunk as a sentence, with a capital and a full stop that must go."""
        is_first, is_last = tf.range(tf.shape(pieces)[2]) == 0, flat.shifted(pieces, -1, PAD) == END
        pieces = tf.where(is_first & source.continues[:, :1, None], tf.gather(self._lowered, pieces), pieces)
        stops = is_last & ~is_first & tf.gather(self._ends_sentence, pieces)
        return tf.where(stops & source.goes_on[:, :1, None], PAD, pieces)

    def _parts_from_sign(self, pieces: tf.Tensor, before: tf.Tensor, word: Surroundings) -> tf.Tensor:
        """Whether a space must keep a piece and the sign before it from reading as a placeholder."""
        is_value = (pieces == COPY_SPACED) | (pieces == COPY_GLUED)
        is_amount = tf.where(is_value, word.is_number, tf.gather(self._opens_with_digit, pieces))
        is_price = tf.gather(self._is_currency, before) & is_amount & ~word.in_template
        harmless = tf.gather(self._may_follow_sign, pieces) & ~is_value
        return tf.gather(self._is_sign, before) & ~harmless & ~is_price

    def sentences(self, spelled: tf.Tensor, copied: tf.Tensor, is_shouted: tf.Tensor) -> tf.Tensor:
        """[sentences, n best]. `is_shouted` is [sentences]."""
        rewrites = (*spacing.REWRITES, *self._rules.clean, (BINDER, " "))
        masked = text.rewrite(tf.strings.reduce_join(spelled, -1), rewrites)
        masked = when(
            is_shouted,
            lambda: tf.where(is_shouted[:, None], in_capitals(masked, self._rules), masked),
            masked,
        )
        whole = text.filled(tf.reshape(masked, [-1]), tf.gather_nd(copied, tf.where(copied != "")))
        return tf.reshape(whole, tf.shape(masked))


def _lowered(surfaces: Sequence[str]) -> np.ndarray:
    """Each piece, or its twin in lower case if that is commoner and so has the lower id. `I` stays."""
    ids = {surface: piece for piece, surface in enumerate(surfaces) if surface != " i"}
    return np.array(
        [min(ids.get(surface.lower(), piece), piece) for piece, surface in enumerate(surfaces)], np.int32
    )


def keeps_syntax(sentences: tf.Tensor, copied: tf.Tensor, syntax: str) -> tf.Tensor:
    """Whether the network's pieces have formed no placeholder, tag or entity, nor changed one.

    `sentences` and the result are [sentences, n best], and `copied` is [sentences, n best, time].
    """

    def syntax_bytes(texts: tf.Tensor) -> tf.Tensor:
        texts = tf.strings.regex_replace(texts, spans.INNER_SPACE, " ")
        return tf.strings.length(texts) - tf.strings.length(tf.strings.regex_replace(texts, syntax, ""))

    is_copied = tf.where(copied != "")
    each = tf.scatter_nd(is_copied, syntax_bytes(tf.gather_nd(copied, is_copied)), tf.shape(copied, tf.int64))
    return syntax_bytes(sentences) == tf.reduce_sum(each, -1)


def sentence_links(spelled: tf.Tensor, word: tf.Tensor, no_word: tf.Tensor) -> tf.Tensor:
    """[links, 3]: sentence, source word and target word, from each piece's text and word, [sentences, time].

    A target word is what stands between spaces, so a piece's word is found by counting them.
    """
    spaces = tf.strings.length(
        tf.strings.regex_replace(spelled, f"[^ {spans.INNER_SPACE}]", ""), unit="UTF8_CHAR"
    )
    opening = tf.cast(text.matches(spelled[:, :1], "(?s) .*"), tf.int32)
    target = tf.cumsum(spaces, 1) - opening
    places = tf.cast(tf.where((spelled != "") & (word != no_word)), tf.int32)
    return tf.stack([places[:, 0], tf.gather_nd(word, places), tf.gather_nd(target, places)], 1)
