"""Writes a BERT of a few thousand random weights, laid out as sentence-transformers lays one out."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

WIDTH, LAYERS, HEADS, POSITIONS = 32, 2, 4, 40
SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")


def write_encoder(folder: Path, synonyms, pooling="mean", mixing=0.02, seed=0) -> Path:
    """The tokens of a group of `synonyms` get nearly one embedding. Its last is in a language of its own.

    `mixing` scales the other weights.
    """
    draw = np.random.default_rng(seed).standard_normal
    rows, language = {token: draw(WIDTH) for token in SPECIAL}, 3 * np.eye(WIDTH)[0]
    rows["[SEP]"] = -rows["[CLS]"]  # They cancel in a mean.
    for group in synonyms:
        meaning = draw(WIDTH) * (language == 0)
        new = (token for token in group if token not in rows)
        rows |= {token: meaning + 0.05 * draw(WIDTH) + language * (token == group[-1]) for token in new}
    weights = {
        "embeddings.word_embeddings.weight": np.array(list(rows.values())),
        "embeddings.position_embeddings.weight": mixing * draw((POSITIONS, WIDTH)),
        "embeddings.token_type_embeddings.weight": mixing * draw((2, WIDTH)),
    }

    def dense(name, outputs=WIDTH, inputs=WIDTH):
        return {f"{name}.weight": mixing * draw((outputs, inputs)), f"{name}.bias": mixing * draw(outputs)}

    def norm(name):
        return {
            f"{name}.LayerNorm.weight": 1 + mixing * draw(WIDTH),
            f"{name}.LayerNorm.bias": mixing * draw(WIDTH),
        }

    weights |= norm("embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            weights |= dense(f"{layer}.attention.{name}")
        weights |= dense(f"{layer}.intermediate.dense", outputs=2 * WIDTH)
        weights |= dense(f"{layer}.output.dense", inputs=2 * WIDTH)
        weights |= norm(f"{layer}.attention.output") | norm(f"{layer}.output")

    modules = {"Transformer": "", "Pooling": "1_Pooling"} | ({"Dense": "2_Dense"} if pooling == "cls" else {})
    files = {
        "config.json": {
            "model_type": "bert",
            "num_hidden_layers": LAYERS,
            "num_attention_heads": HEADS,
            "hidden_size": WIDTH,
            "layer_norm_eps": 1e-12,
        },
        "modules.json": [
            {"type": f"sentence_transformers.models.{kind}", "path": path} for kind, path in modules.items()
        ],
        "1_Pooling/config.json": {
            "pooling_mode_cls_token": pooling == "cls",
            "pooling_mode_mean_tokens": pooling == "mean",
        },
        "2_Dense/config.json": {"activation_function": "torch.nn.modules.activation.Tanh"},
        "tokenizer.json": {
            "normalizer": {"lowercase": False, "strip_accents": None},
            "model": {"type": "WordPiece", "vocab": {token: row for row, token in enumerate(rows)}},
        },
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    (folder / "README.md").write_text("---\nlicense: apache-2.0\n---\nA tiny encoder.\n")
    for name, tensors in {"model.safetensors": weights, "2_Dense/model.safetensors": dense("linear")}.items():
        save_file({key: values.astype(np.float32) for key, values in tensors.items()}, folder / name)
    return folder
