"""Subword pieces. Each word is cut on its own, so that its pieces can move together."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
import sentencepiece

from reorder_tf.text import spans
from reorder_tf.text.rules import CACHED_WORDS

PAD, UNKNOWN, START, END = range(4)
COPY_SPACED, COPY_GLUED = 4, 5  # The placeholder, with and without a space before it.
RESERVED = 6  # A vocabulary that `has_tags` also reserves the next three.
OPEN_TAG, CLOSE_TAG, CAPITAL = 6, 7, 8
PLACEHOLDER = "\ufffc"  # Stands for a copied word in the model's input and output.
SYMBOLS = ["▁" + PLACEHOLDER, PLACEHOLDER, spans.OPEN, spans.CLOSE, spans.CAPITAL]
# A hint is a target word that follows its source words (Dinu et al. 2019). The network knows its parts by a
# factor, which is added to each piece's id.
FACTOR, FACTORS = 1 << 20, 4  # The first is more than any vocabulary holds.
HINTED = 1 * FACTOR  # A piece of a source word that has a hint.
REQUIRED = 2 * FACTOR  # A piece of the target's vocabulary, in a hint that must be written.
OPTIONAL = 3 * FACTOR  # Likewise, in one that may be passed over.
_SIZES = {2500: 200, 15_000: 2000, 100_000: 2000, 350_000: 5000, 4_000_000: 8000}  # By the number of words.
_SPARE_PIECES = 64
_FEWEST_USES = 3  # A name that was seen once has two in a shared vocabulary.
sentencepiece.set_min_log_level(2)


def fitting_size(words: int) -> int:
    """For a corpus of this many words. With too few pieces, a network spells, and so invents words."""
    return int(np.interp(words**0.5, np.sqrt(list(_SIZES)), list(_SIZES.values())))


def train_subwords(words: Sequence[str], size: int, method: str = "bpe") -> bytes:
    """The vocabulary grows to hold the alphabet and shrinks to fit the text.

    An export shows its pieces, so BPE learns anew without the words that have a piece to themselves.
    """
    model = _train(words, size, method)
    while method == "bpe" and (rare := _rare_pieces(Subwords(model), words)):
        exposed = {word for word in set(words) if any(piece in word for piece in rare)}
        words = [part for word in words for part in (word if word in exposed else [word])]
        model = _train(words, size, method)
    return model


def _rare_pieces(subwords: "Subwords", words: Sequence[str]) -> list[str]:
    text = "\n".join(word for word, uses in Counter(words).items() for _ in range(min(uses, _FEWEST_USES)))
    return [
        piece
        for piece in subwords.surfaces[subwords.reserved :]
        if len(piece) > 1
        and 0 < len(list(islice(re.finditer(re.escape(piece) + ".*", text), _FEWEST_USES))) < _FEWEST_USES
    ]


def _train(words: Sequence[str], size: int, method: str) -> bytes:
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(words),
        model_writer=model,
        model_type=method,
        vocab_size=max(size, len(set("".join(words))) + CAPITAL + _SPARE_PIECES),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        split_by_unicode_script=False,
        pad_id=PAD,
        unk_id=UNKNOWN,
        bos_id=START,
        eos_id=END,
        user_defined_symbols=SYMBOLS,
        num_threads=1,
    )
    return model.getvalue()


def for_normalized(model: bytes) -> bytes:
    """The source is in NFKC already, but without rules the graph's tokeniser logs a notice at each load."""
    rules = sentencepiece.SentencePieceNormalizer(rule_name="nfkc", escape_whitespaces=True)
    return model + rules.serialized_model_proto()  # Protocol buffers that are laid end to end merge.


class Subwords:
    def __init__(self, model: bytes) -> None:
        self.model = model
        processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self.encode = lru_cache(CACHED_WORDS)(lambda word: tuple(processor.encode(word)))
        pieces = processor.id_to_piece(list(range(processor.get_piece_size())))
        self.surfaces = [""] * COPY_SPACED + [piece.replace("▁", " ") for piece in pieces[COPY_SPACED:]]
        self.has_tags = self.surfaces[OPEN_TAG] == spans.OPEN
        self.reserved = CAPITAL + 1 if self.has_tags else RESERVED

    def __len__(self) -> int:
        return len(self.surfaces)
