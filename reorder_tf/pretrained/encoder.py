"""Reads a sentence-transformers BERT from JSON and safetensors, which hold no code."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from reorder_tf.pretrained.hub import SAFETENSORS, ModelFiles, write_licence
from reorder_tf.runtime.storage import read_json
from reorder_tf.text.pretrained_use import EncoderUse, Origin
from reorder_tf.text.scripts import any_script

SHORT_NAMES = {
    "labse": Origin(name="sentence-transformers/LaBSE", revision="836121a0533e5664b21c7aacc5d22951f2b8b25b"),
    "minilm": Origin(
        name="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ),
}
_TABLE = "embeddings.word_embeddings.weight"
_MODULES = regex.compile("Transformer Pooling( Dense)?( Normalize)?")
_POOLINGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_mean_tokens": "mean",
    "cls": "cls",
    "mean": "mean",
}
_ROWS_AT_ONCE = 8192


class Quantized(NamedTuple):
    """A matrix in int8, with a scale for each row."""

    values: np.ndarray  # [rows, columns]
    scales: np.ndarray  # [rows]

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Quantized":
        scales = np.maximum(np.abs(matrix).max(1, initial=0), 1e-12).astype(np.float32) / 127
        return cls(np.rint(matrix / scales[:, None]).astype(np.int8), scales)


class Encoder(ModelFiles):
    """The sizes, tokens and weights of a pretrained encoder. graph/encoder runs it."""

    kind = "encoder"
    advice = "a cased, multilingual BERT that sentence-transformers saved in safetensors, such as labse"
    short_names = SHORT_NAMES

    def __init__(self, *name_and_revision: str) -> None:
        super().__init__(*name_and_revision)
        with self.reading():
            self._read_config()
            self._read_modules()
            self._read_tokenizer()
            self._weights = self.weights_file(SAFETENSORS)
        self.tensor(f"encoder.layer.{self.layers - 1}.output.dense.bias")

    @property
    def middle(self) -> int:
        """The layer whose word vectors are most alike across languages."""
        return (self.layers + 1) // 2

    def tensor(self, name: str) -> np.ndarray:
        """In float32. `linear.weight` and `linear.bias` are the dense layer after the pooling."""
        from safetensors import safe_open

        path = self.dense if name.startswith("linear.") else self._weights
        with self.reading(), safe_open(str(path), "np") as file:
            return file.get_tensor(name).astype(np.float32, copy=False)

    def rows_in(self, scripts: Sequence[str]) -> np.ndarray:
        """The tokens that have no letter of another script. Without `scripts`, all."""
        wanted = any_script([*scripts, "Common", "Inherited"])
        is_foreign = regex.compile(rf"[^\P{{L}}{wanted}]" if scripts else "(?!)").search
        special = self.start, self.end, self.unknown
        return np.flatnonzero(
            [row in special or not is_foreign(token) for row, token in enumerate(self.tokens)]
        )

    def table(self, rows: np.ndarray) -> Quantized:
        """The embeddings of these ascending `rows`. The whole table is never in memory."""
        from safetensors import safe_open

        parts = []
        for some in np.split(rows, np.flatnonzero(np.diff(rows // _ROWS_AT_ONCE)) + 1):
            with self.reading(), safe_open(str(self._weights), "np") as file:
                block = file.get_slice(_TABLE)[int(some[0]) : int(some[-1]) + 1]
            parts.append(Quantized.of(block[some - some[0]]))
        return Quantized(*map(np.concatenate, zip(*parts, strict=True)))

    def _read_config(self) -> None:
        config = read_json(self.folder / "config.json")
        usual = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
        for key, value in usual.items():
            self.require(config.get(key, value) == value, f"its {key} is {config.get(key)}, not {value}")
        self.layers, self.heads = config["num_hidden_layers"], config["num_attention_heads"]
        self.width, self.epsilon = config["hidden_size"], config["layer_norm_eps"]

    def _read_modules(self) -> None:
        modules = read_json(self.file("modules.json"))
        kinds = " ".join(module["type"].rpartition(".")[2] for module in modules)
        self.require(_MODULES.fullmatch(kinds), f"its modules are {kinds}")
        config = read_json(self.file(f"{modules[1]['path']}/config.json"))
        modes = [key for key, value in config.items() if key.startswith("pooling_mode_") and value]
        mode = config.get("pooling_mode") or " and ".join(modes)
        self.require(mode in _POOLINGS, f"its pooling is {mode}")
        self.pooling, self.dense = _POOLINGS[mode], None
        if "Dense" in kinds:
            activation = read_json(self.file(f"{modules[2]['path']}/config.json"))["activation_function"]
            self.require(activation.endswith(".Tanh"), f"its last layer ends in {activation}")
            self.dense = self.file(f"{modules[2]['path']}/{SAFETENSORS}")

    def _read_tokenizer(self) -> None:
        stored = read_json(self.file("tokenizer.json"))
        model, self.sentencepiece = stored["model"], None
        self.require(model["type"] in ("WordPiece", "Unigram"), f"its tokenizer is {model['type']}")
        if model["type"] == "WordPiece":
            folds = stored["normalizer"]["lowercase"] or stored["normalizer"]["strip_accents"]
            self.require(not folds, "it drops case or accents")
            self.tokens = [""] * (max(model["vocab"].values()) + 1)
            for token, row in model["vocab"].items():
                self.tokens[row] = token
            special = "[CLS]", "[SEP]", "[UNK]"
        else:
            self.tokens = [token for token, _ in model["vocab"]]
            self.sentencepiece = self.file("sentencepiece.bpe.model")
            special = "<s>", "</s>", "<unk>"
        self.start, self.end, self.unknown = map(self.tokens.index, special)


@cache
def open_encoder(origin: Origin) -> Encoder:
    """The encoder that a model learnt from."""
    return Encoder.at(origin)


def find_encoder(given: str) -> Origin:
    """Fetches what `--encoder` names, unless it is here already, and checks that we can run it."""
    return Encoder.named(given).origin


def write_encoder_licence(use: EncoderUse, directory: Path) -> None:
    """For an export that holds the encoder's weights."""
    changes = f"rounded to 8 bits, and cut to the tokens in {', '.join(use.scripts)} script"
    changes += "" if use.is_bilingual else " and to the lower layers"
    write_licence(directory, use.origin, open_encoder(use.origin).licence_texts(), changes)
