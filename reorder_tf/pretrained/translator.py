"""A pretrained translator's files: its sizes, its pieces, its prompts and its weights."""

import re
from functools import cache, cached_property
from typing import NamedTuple

import langcodes
import numpy as np
import sentencepiece

from reorder_tf.pretrained.families import BART_TYPES, T5_TYPES, architecture_of, has_output_table
from reorder_tf.pretrained.hub import SAFETENSORS, ModelFiles
from reorder_tf.pretrained.tensors import Tensors, read_tensors
from reorder_tf.runtime.storage import read_json
from reorder_tf.text.pretrained_use import Origin

SHORT_NAMES = {
    name.rpartition("/")[2].lower(): Origin(name=name, revision=revision)
    for name, revision in {
        "google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
        "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
        "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
        "facebook/m2m100_418M": "main",
        "facebook/nllb-200-distilled-600M": "main",
    }.items()
}
# A language's tag in M2M100, NLLB, a Marian model of several targets, and MADLAD.
_TAG = re.compile(r"__([a-z]{2,3})__|([a-z]{3}_[A-Z][a-z]{3})|>>(\w+)<<|<2([a-z]{2,3}(?:[_-]\w+)*)>")
_SPECIAL = re.compile(r"▁?<.+>")  # Sentinels, bytes and the like.
_SAME_LANGUAGE = 5  # In the distances of langcodes. Swiss German is 8 from German.
Scores = dict[str, float]  # Of SentencePiece, by piece.


class Prompts(NamedTuple):
    """What each stack reads before the text. A prompt's vector is the mean of the rows listed for it."""

    source: list[list[int]]
    target: list[list[int]]


class PretrainedTranslator(ModelFiles):
    """`rows` gives each piece's row of the embeddings, and `scores` has each side's pieces of plain text."""

    kind = "pretrained translator"
    advice = "a T5, flan-t5, mT5, MADLAD, BART, OPUS-MT, M2M100 or NLLB model, such as t5-small"
    short_names = SHORT_NAMES

    def __init__(self, *name_and_revision: str) -> None:
        super().__init__(*name_and_revision)
        with self.reading():
            self.config = config = read_json(self.folder / "config.json")
            self.model_type = kind = config.get("model_type")
            self.require(kind in T5_TYPES + BART_TYPES, f"its model_type is {kind}")
            self.require(config.get("share_encoder_decoder_embeddings", True), "it has two vocabularies")
            self.architecture = architecture_of(config)
            self.has_output_table = has_output_table(config)
            self.is_bpe = kind in ("bart", "m2m_100")
            self.rows, self.scores = self._byte_pairs() if kind == "bart" else self._sentencepieces()
            self.unknown, self.end = self.rows["<unk>"], self.rows["</s>"]

    @property
    def origin(self) -> Origin:
        """This fetches the weights, since a folder's digest includes them."""
        self._weights  # noqa: B018
        return super().origin

    def prompts(self, languages: tuple[str, str]) -> Prompts:
        """How this model is told what to translate."""
        start, (source, target) = [self.config.get("decoder_start_token_id", 0)], map(self._tag, languages)
        if self.model_type == "m2m_100":
            return Prompts([source], [start, target])
        if self.model_type == "bart":
            return Prompts([[self.rows["<s>"]]], [start, [self.rows["<s>"]]])
        if self.model_type == "marian":
            return Prompts([target] if self._tags else [], [start])
        if self._tags:
            return Prompts([[self.rows["▁"]], target], [start])
        names = [langcodes.Language.get(code).language_name() for code in languages if code]
        words = "translate {} to {}:".format(*names) if len(names) == 2 else "translate:"
        return Prompts([[row] for row in self._subwords("spiece.model").encode(words)], [start])

    def has_tag(self, language: str) -> bool:
        return len(self._tag(language)) == 1

    def tensor(self, *names: str) -> np.ndarray:
        """The first of these that the weights hold, in float32."""
        with self.reading():
            name = next(filter(self.holds, names), "")
            self.require(name, f"its weights lack {names[0]}")
            return self._weights[name]().astype(np.float32, copy=False)

    def holds(self, name: str) -> bool:
        return name in self._weights

    @cached_property
    def _weights(self) -> Tensors:
        with self.reading():
            tensors = read_tensors(self.weights_file(SAFETENSORS, "pytorch_model.bin"))
        return {name.removeprefix("model."): tensor for name, tensor in tensors.items()}

    @cached_property
    def _tags(self) -> dict[str, int]:
        """The row of each language's tag."""
        found = ((_TAG.fullmatch(piece), row) for piece, row in self.rows.items())
        codes = ((tag[tag.lastindex or 0].replace("_", "-"), row) for tag, row in found if tag)
        return {code: row for code, row in codes if langcodes.tag_is_valid(code)}

    def _tag(self, language: str) -> list[int]:
        """A language without a tag gets a new one, which starts as the mean of all."""
        code = language and langcodes.closest_supported_match(language, list(self._tags), _SAME_LANGUAGE)
        return [self._tags[code]] if code else list(self._tags.values())

    def _subwords(self, *names: str) -> sentencepiece.SentencePieceProcessor:
        return sentencepiece.SentencePieceProcessor(model_proto=self.file(*names).read_bytes())

    def _sentencepieces(self) -> tuple[dict[str, int], tuple[Scores, Scores]]:
        if self.model_type == "marian":
            sides = [_scores(self._subwords(f"{side}.spm")) for side in ("source", "target")]
            rows = read_json(self.file("vocab.json"))
        elif self.model_type in T5_TYPES:
            sides = [_scores(self._subwords("spiece.model"))] * 2
            rows = {piece: row for row, piece in enumerate(sides[0])}
        else:
            sides = [_scores(self._subwords("sentencepiece.bpe.model"))] * 2
            rows = self._rows_with_tags()
        source, target = (
            {piece: score for piece, score in side.items() if piece in rows and _is_text(piece)}
            for side in sides
        )
        return rows, (source, target)

    def _rows_with_tags(self) -> dict[str, int]:
        listed = self.file("vocab.json", "tokenizer.json")
        stored = read_json(listed)
        if listed.name == "tokenizer.json":  # NLLB
            return stored["model"]["vocab"] | {tag["content"]: tag["id"] for tag in stored["added_tokens"]}
        tags = read_json(self.file("special_tokens_map.json"))["additional_special_tokens"]  # M2M100
        return stored | {tag: row for row, tag in enumerate(tags, len(stored))}

    def _byte_pairs(self) -> tuple[dict[str, int], tuple[Scores, Scores]]:
        """BART's pieces are of bytes. Those that are whole characters serve as SentencePiece's."""
        rows = {_from_bytes(piece): row for piece, row in read_json(self.file("vocab.json")).items()}
        merges = self.file("merges.txt").read_text("utf-8").split("\n")[1:]
        scores = {piece: 0.0 for piece in rows if len(piece) == 1}
        for rank, merge in enumerate(merges, 1):
            scores.setdefault(_from_bytes(merge.replace(" ", "")), -rank)
        scores = {piece: score for piece, score in scores.items() if piece in rows and _is_text(piece)}
        return rows, (scores, scores)


@cache
def open_translator(origin: Origin) -> PretrainedTranslator:
    """The translator that a model is fine-tuned from."""
    return PretrainedTranslator.at(origin)


def _scores(subwords: sentencepiece.SentencePieceProcessor) -> Scores:
    rows = list(range(subwords.get_piece_size()))
    return dict(zip(subwords.id_to_piece(rows), subwords.get_score(rows), strict=True))


def _is_text(piece: str) -> bool:
    is_whole = piece.replace("\u200c", "").isprintable() and "\ufffd" not in piece
    return bool(piece) and is_whole and not _SPECIAL.fullmatch(piece) and not _TAG.fullmatch(piece)


# Byte-level BPE shows a printable byte as itself, and the others as the characters from 256 on.
_SHOWN = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_HIDDEN = dict(enumerate(sorted(set(range(256)) - set(_SHOWN)), 256))


def _from_bytes(piece: str) -> str:
    return piece.translate(_HIDDEN).encode("latin-1", "replace").decode(errors="replace").replace(" ", "▁")
