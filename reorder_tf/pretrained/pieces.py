"""Turns a pretrained translator's pieces into subword models like those that we learn.

So the records, the graph and the search need not know whose pieces they handle. Our reserved pieces come
first, then those that the corpus needs and the translator lacks, and then the translator's.
"""

import struct
from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from reorder_tf.data.tfrecords import proto_field, proto_number
from reorder_tf.pretrained.translator import PretrainedTranslator, Scores, open_translator
from reorder_tf.text.codec import Codec
from reorder_tf.text.pretrained_use import Origin, TranslatorUse
from reorder_tf.text.rules import BINDER, Splitter, TextRules, any_of
from reorder_tf.text.scripts import any_script, native_scripts
from reorder_tf.text.subwords import (
    SYMBOLS,
    Subwords,
    fitting_size,
    for_normalized,
    train_subwords,
)

_NORMAL, _UNKNOWN, _CONTROL, _USER_DEFINED, _UNUSED = range(1, 6)  # Of sentencepiece_model.proto.
_RESERVED = [
    ("<pad>", _CONTROL),
    ("<unk>", _UNKNOWN),
    ("<s>", _CONTROL),
    ("</s>", _CONTROL),
    *((symbol, _USER_DEFINED) for symbol in SYMBOLS),
]
_ASCII = "".join(map(chr, range(0x20, 0x7F)))  # Any text may hold these, whether the corpus does or not.
_NEW_LANGUAGE = 0.1  # With so many words that cannot be spelt, a side needs more than single letters.
_NEW_PIECE = -12.0  # Its log probability: that of a rather rare piece.


def pretrained_codec(
    origin: Origin,
    languages: tuple[str, str],
    rules: tuple[TextRules, TextRules],
    pairs: Sequence[tuple[Sequence[str], Sequence[str]]],
) -> Codec:
    """The translator's pieces, fitted to the words of `pairs`."""
    translator, splitters = open_translator(origin), map(Splitter, rules)
    sides = [
        [word for pair in pairs for word in pair[side] if not splitter.is_span(word)] or [" "]
        for side, splitter in enumerate(splitters)
    ]
    source, target = subword_models(translator, *sides)
    alphabet = "".join(surface for surface in Subwords(source).surfaces if len(surface) == 1) + BINDER
    # Words that cannot be spelt are copied, and so are codes such as `web1`.
    copied = [rules[0].copied, f".*[^{any_of(alphabet)[1:]}.*"]
    copied += [] if regex.search("[0-9]", rules[0].letters) else ["[A-Za-z]+[0-9].*"]
    characters = tuple("".join(sorted(set("".join(words)))) for words in sides)
    use = TranslatorUse(
        origin=origin, languages=languages, characters=characters, licence_texts=translator.licence_texts()
    )
    return Codec(
        rules[0].model_copy(update={"copied": "|".join(copied)}), rules[1], source, target, translator=use
    )


def subword_models(
    translator: PretrainedTranslator, sources: Sequence[str], targets: Sequence[str]
) -> tuple[bytes, bytes]:
    """A model for each side, from its running words. Both number the pieces alike."""
    sides = sources, targets
    is_foreign = _foreign_letter(sides).search
    scores = []
    for given, words in zip(translator.scores, sides, strict=True):
        kept = {piece: score for piece, score in given.items() if not is_foreign(piece)}
        last = min(given.values())
        lacking = enumerate(_lacking(kept, words), 1)
        # BPE merges by rank, so there the new pieces come after all others.
        scores.append(kept | {piece: last - n if translator.is_bpe else _NEW_PIECE for n, piece in lacking})
    pieces = sorted(scores[0] | scores[1], key=lambda piece: translator.rows.get(piece, -1))
    source, target = (_model(pieces, side, translator.is_bpe) for side in scores)
    return for_normalized(source), target


def _foreign_letter(sides: Iterable[Sequence[str]]) -> regex.Pattern:
    """Names are in Latin letters everywhere. If a side's script is none that we list, nothing is foreign."""
    scripts = [native_scripts(Counter("".join(words))) for words in sides]
    native = any_script(["Latin", "Common", "Inherited", *scripts[0], *scripts[1]])
    return regex.compile(rf"[^\P{{L}}{native}]" if all(scripts) else "(?!)")


def _lacking(known: Scores, words: Sequence[str]) -> list[str]:
    """The pieces that it takes to spell `words`, in capitals too, and to spell a new language shortly."""
    text = "".join(set(words))
    letters = set((text + text.upper() + _ASCII).replace(" ", "▁")) - known.keys() - set(SYMBOLS)
    unspelt = [word for word in words if not letters.isdisjoint(word)]
    longer = []
    if len(unspelt) > _NEW_LANGUAGE * len(words):
        learnt = Subwords(train_subwords(unspelt, fitting_size(len(unspelt))))
        pieces = (surface.replace(" ", "▁") for surface in learnt.surfaces[learnt.reserved :])
        longer = [piece for piece in pieces if len(piece) > 1 and piece not in known]
    return [*longer, *sorted(letters)]


def _model(pieces: Sequence[str], scores: Scores, is_bpe: bool) -> bytes:
    """A serialised ModelProto. SentencePiece's own classes need another protobuf than TensorFlow does."""
    typed = [*_RESERVED, *((piece, _NORMAL if piece in scores else _UNUSED) for piece in pieces)]
    entries = (
        proto_field(1, piece.encode())
        + b"\x15"
        + struct.pack("<f", scores.get(piece, 0))
        + proto_number(3, kind)
        for piece, kind in typed
    )
    trainer = proto_number(3, 2 if is_bpe else 1)  # model_type
    normalizer = proto_number(3, 0) + proto_number(4, 0)  # No dummy prefix, and spaces stay.
    listed = b"".join(proto_field(1, entry) for entry in entries)
    return listed + proto_field(2, trainer) + proto_field(3, normalizer)
