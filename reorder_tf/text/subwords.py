"""Subword pieces. Each word is cut on its own, so that its pieces can move together."""

import io
from collections.abc import Sequence
from functools import lru_cache

import sentencepiece

from reorder_tf.text import spans

PAD, UNKNOWN, START, END = range(4)
COPY_SPACED, COPY_GLUED = 4, 5  # The placeholder, with and without a space before it.
RESERVED = 6  # A vocabulary that `has_tags` also reserves the next three.
OPEN_TAG, CLOSE_TAG, CAPITAL = 6, 7, 8
PLACEHOLDER = "\ufffc"  # Stands for a copied word in the model's input and output.
_SYMBOLS = ["▁" + PLACEHOLDER, PLACEHOLDER, spans.OPEN, spans.CLOSE, spans.CAPITAL]
_SPARE_PIECES = 64
sentencepiece.set_min_log_level(2)


def fitting_size(words: int) -> int:
    """A vocabulary small enough for a corpus of this many words to show each piece often."""
    return int(min(max(4 * words**0.5, 200), 8000))


def train_subwords(words: Sequence[str], size: int, method: str = "bpe") -> bytes:
    """The vocabulary grows to hold the alphabet and shrinks to fit the text."""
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
        user_defined_symbols=_SYMBOLS,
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
        self.encode = lru_cache(1 << 17)(lambda word: tuple(processor.encode(word)))
        pieces = processor.id_to_piece(list(range(processor.get_piece_size())))
        self.surfaces = [""] * COPY_SPACED + [piece.replace("▁", " ") for piece in pieces[COPY_SPACED:]]
        self.has_tags = self.surfaces[OPEN_TAG] == spans.OPEN
        self.reserved = CAPITAL + 1 if self.has_tags else RESERVED

    def __len__(self) -> int:
        return len(self.surfaces)
