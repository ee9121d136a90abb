"""Everything that stands between a language pair's text and the network's ids."""

from collections.abc import Collection, Sequence
from pathlib import Path

from reorder_tf.storage import check_format, read_json, reading, write_json
from reorder_tf.text.rules import Splitter, TextRules
from reorder_tf.text.subwords import CARRY_GLUED, CARRY_SPACED, Subwords, train_subwords

FORMAT = 1
Pieces = list[tuple[int, ...]]  # One tuple for each word.


class Codec:
    """The source is read as keys, which ignore case and spelling variants. The target keeps its look."""

    def __init__(
        self, source_rules: TextRules, target_rules: TextRules, source_model: bytes, target_model: bytes
    ) -> None:
        self.source, self.target = Splitter(source_rules), Splitter(target_rules)
        self.source_subwords, self.target_subwords = Subwords(source_model), Subwords(target_model)

    @classmethod
    def train(
        cls, rules: tuple[TextRules, TextRules], sources: Sequence[str], targets: Sequence[str], size: int
    ) -> "Codec":
        """Learns subwords from the running words of each side."""
        key = Splitter(rules[0]).key
        # Keys are in NFKC already, but without a rule set the graph's tokeniser logs a notice at each load.
        source = train_subwords([" " + key(word) for word in sources], size, "nfkc")
        return cls(*rules, source, train_subwords(targets, size))

    def source_pieces(self, words: Sequence[str], carried: Collection[int] = ()) -> Pieces:
        encode, key = self.source_subwords.encode, self.source.key
        return [
            (CARRY_SPACED,) if at in carried else encode(" " + key(word)) for at, word in enumerate(words)
        ]

    def target_pieces(self, words: Sequence[str], carried: Collection[int] = ()) -> Pieces:
        return [
            (CARRY_SPACED if word[0] == " " else CARRY_GLUED,)
            if at in carried
            else self.target_subwords.encode(word)
            for at, word in enumerate(words)
        ]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Codec) and self._parts() == other._parts()

    def _parts(self) -> tuple:
        return self.source.rules, self.target.rules, self.source_subwords.model, self.target_subwords.model

    def save(self, directory: Path) -> None:
        rules = {"source": self.source.rules.model_dump(), "target": self.target.rules.model_dump()}
        write_json(directory / "text.json", {"format": FORMAT, **rules})
        (directory / "source.spm").write_bytes(self.source_subwords.model)
        (directory / "target.spm").write_bytes(self.target_subwords.model)

    @classmethod
    def load(cls, directory: Path) -> "Codec":
        with reading(directory):
            stored = read_json(directory / "text.json")
            check_format(stored["format"], FORMAT, directory)
            source, target = ((directory / f"{side}.spm").read_bytes() for side in ("source", "target"))
            return cls(TextRules(**stored["source"]), TextRules(**stored["target"]), source, target)
