"""Everything that stands between a language pair's text and the network's ids."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
import regex
from pydantic import BaseModel

from reorder_tf.runtime import migrations
from reorder_tf.runtime.storage import read_record, reading, write_json
from reorder_tf.text.inflection import Inflections
from reorder_tf.text.known_words import CAPITALISED, KnownWords
from reorder_tf.text.piece_table import PieceTable
from reorder_tf.text.pretrained_use import EncoderUse, TranslatorUse
from reorder_tf.text.rules import Splitter, TextRules, bare
from reorder_tf.text.subwords import CAPITAL, Subwords, for_normalized, train_subwords

FORMAT = 4
_SHARED_LETTERS, _SHARED_GROWTH = 0.5, 1.6
_MIXED_CASE = (0.05, 0.97)
_capitalised = regex.compile(CAPITALISED).fullmatch

_BEYOND_ASCII = regex.compile(r"(?![\0-\x7f])[\p{L}\p{M}\u200c]")
_MOST_KEYS = 400  # Ethiopic fits. Han and Hangul are not typed with a key for each.


class _Stored(BaseModel):
    source: TextRules
    target: TextRules
    marks_capitals: bool
    known: KnownWords | None
    table: tuple[list[list[int]], list[list[float]], list[list[int]], list[float]] | None
    inflections: Inflections | None
    encoder: EncoderUse | None = None
    translator: TranslatorUse | None


class Codec:
    """A language pair's text rules and vocabularies.

    The source is read as normalised tokens, without case or spelling variants. The target keeps its look.
    A network is taught to take hints only if its codec has `inflections`. `encoder` is a pretrained one.
    With a pretrained `translator`, the pieces are that model's, and the source is read as it is written.
    """

    def __init__(
        self,
        source_rules: TextRules,
        target_rules: TextRules,
        source_model: bytes,
        target_model: bytes,
        marks_capitals: bool = False,
        known: KnownWords | None = None,
        table: PieceTable | None = None,
        inflections: Inflections | None = None,
        encoder: EncoderUse | None = None,
        translator: TranslatorUse | None = None,
    ) -> None:
        self.source, self.target = Splitter(source_rules), Splitter(target_rules)
        self.source_subwords, self.target_subwords = Subwords(source_model), Subwords(target_model)
        self.marks_capitals, self.known, self.table = marks_capitals, known, table
        self.inflections, self.encoder, self.translator = inflections, encoder, translator

    @classmethod
    def train(
        cls, rules: tuple[TextRules, TextRules], sources: Sequence[str], targets: Sequence[str], size: int
    ) -> "Codec":
        """Learns `size` subwords from each side's running words. Sides with one alphabet share theirs."""
        source, target = map(Splitter, rules)
        tokens = [" " + source.normalize(word) for word in sources if not source.is_span(word)] or [" "]
        written = [word for word in targets if not target.is_span(word)] or [" "]
        if _share_letters(tokens, written):
            shared = train_subwords([*tokens, *written], int(size * _SHARED_GROWTH))
            return cls(*rules, for_normalized(shared), shared)
        return cls(*rules, for_normalized(train_subwords(tokens, size)), train_subwords(written, size))

    @cached_property
    def kept(self) -> frozenset[str]:
        return frozenset(self.known.kept if self.known else ())

    @cached_property
    def is_shared(self) -> bool:
        """Whether a piece has the same id on both sides."""
        return self.source_subwords.surfaces == self.target_subwords.surfaces

    @property
    def vector_width(self) -> int:
        """Of the pretrained word vectors that the network reads, or else 0."""
        return len(self.encoder.spread.mean) if self.encoder and self.encoder.spread else 0

    def source_pieces(self, word: str, before: str = "") -> tuple[int, ...]:
        """The ids of a word that is to be translated, and that follows the word `before`."""
        if self.translator:
            follows_span = word[:1].isalpha() and self.source.is_span(before)
            return self.source_subwords.encode(" " * follows_span + word)
        marked = self.marks_capitals and _capitalised(bare(word))
        return (CAPITAL,) * bool(marked) + self.source_subwords.encode(" " + self.source.normalize(word))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Codec) and self._parts() == other._parts()

    def _parts(self) -> tuple:
        subwords = self.source_subwords.model, self.target_subwords.model
        return self.source.rules, self.target.rules, *subwords, self.marks_capitals, self.encoder

    def save(self, directory: Path) -> None:
        stored = {
            "format": FORMAT,
            "source": self.source.rules.model_dump(),
            "target": self.target.rules.model_dump(),
            "marks_capitals": self.marks_capitals,
            "known": self.known and self.known.model_dump(),
            "table": self.table and [part.tolist() for part in self.table],
            "inflections": self.inflections and self.inflections.model_dump(),
            "encoder": self.encoder and self.encoder.model_dump(),
            "translator": self.translator and self.translator.model_dump(),
        }
        write_json(directory / "text.json", stored)
        (directory / "source.spm").write_bytes(self.source_subwords.model)
        (directory / "target.spm").write_bytes(self.target_subwords.model)

    @classmethod
    def load(cls, directory: str | PathLike[str]) -> "Codec":
        """Reads the codec in `directory`, which holds a run's records or a trained model."""
        directory = Path(directory)
        with reading(directory):
            stored = _Stored.model_validate(read_record(directory / "text.json", FORMAT, migrations.CODEC))
            source, target = ((directory / f"{side}.spm").read_bytes() for side in ("source", "target"))
            kinds = np.int32, np.float32, np.int32, np.float32
            table = PieceTable(*map(np.array, stored.table, kinds)) if stored.table else None
            learnt = stored.marks_capitals, stored.known, table, stored.inflections, stored.encoder
            return cls(stored.source, stored.target, source, target, *learnt, stored.translator)


def has_mixed_case(sentences: Sequence[Sequence[str]]) -> bool:
    """Whether a capital tells anything. It does not where all sentences, or none, begin with one."""
    capitals = sum(bool(_capitalised(bare(words[0]))) for words in sentences)
    lower = sum(bare(words[0])[:1].islower() for words in sentences)
    return _MIXED_CASE[0] < capitals / max(capitals + lower, 1) < _MIXED_CASE[1]


def _share_letters(sources: Sequence[str], targets: Sequence[str]) -> bool:
    sides = [Counter(filter(str.isalpha, "".join(words).lower())) for words in (sources, targets)]
    common = sum(min(side[letter] / side.total() for side in sides) for letter in sides[0] & sides[1])
    return common > _SHARED_LETTERS


def unusual_letters(codec: Codec) -> tuple[str, str]:
    """Each side's letters and marks that a keyboard may lack, in Unicode's order."""
    if codec.translator:  # Its pieces are of other languages too.
        return _beyond_ascii(codec.translator.characters[0]), _beyond_ascii(codec.translator.characters[1])
    source = "".join(codec.source_subwords.surfaces)
    if codec.known:  # The pieces may be shared with the target, and these words are not.
        words = "".join(codec.known.translated)
        source = words.upper() if codec.known.all_capitals else words
    return _beyond_ascii(source), _beyond_ascii("".join(codec.target_subwords.surfaces))


def _beyond_ascii(text: str) -> str:
    found = set(_BEYOND_ASCII.findall(text))
    found -= {letter.upper() for letter in found if letter.upper() != letter}  # A shift key gives those.
    return "".join(sorted(found)) if len(found) <= _MOST_KEYS else ""
