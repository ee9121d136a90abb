"""How the publishers of T5 and of BART's family describe a Transformer, and name its weights."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from reorder_tf.settings import Settings

T5_TYPES, BART_TYPES = ("t5", "mt5"), ("bart", "marian", "m2m_100")
_POSITIONS = 1024


class Architecture(Settings):
    """All that layers/transformer.py must know to be either family."""

    width: int
    heads: int
    head_size: int
    inner_width: int  # Of the feed-forward layers.
    encoder_layers: int
    decoder_layers: int
    activation: Literal["relu", "gelu", "gelu_new", "swish", "silu"]
    is_gated: bool = False
    has_biases: bool = True  # Without them, as in T5, normalisation does not centre either.
    epsilon: float = 1e-5
    norm_first: bool  # Else each sum is normalised, and not each input and the last output.
    norms_embeddings: bool = False
    attention_scale: float = 1.0
    positions: int = 0  # How many have an embedding.
    buckets: int = 0  # Of distances, each with a bias to attention.
    farthest: int = 0  # The distance from which on all share a bucket.
    input_scale: float = 1.0
    logit_scale: float = 1.0

    @property
    def layer_parameters(self) -> int:
        """Those that a fine-tuning changes, nearly."""
        attention = 4 * self.width * self.heads * self.head_size
        feed_forward = (2 + self.is_gated) * self.width * self.inner_width
        layers = self.encoder_layers + self.decoder_layers
        return layers * (attention + feed_forward) + self.decoder_layers * attention


def architecture_of(config: Mapping[str, Any]) -> Architecture:
    """From a config.json. The defaults are those of the `transformers` library."""
    width, kind = config["d_model"], config["model_type"]
    if kind in T5_TYPES:
        projection = config.get("feed_forward_proj", "relu" if kind == "t5" else "gated-gelu")
        return Architecture(
            width=width,
            heads=config["num_heads"],
            head_size=config["d_kv"],
            inner_width=config["d_ff"],
            encoder_layers=config["num_layers"],
            decoder_layers=config.get("num_decoder_layers") or config["num_layers"],
            activation="gelu_new" if projection == "gated-gelu" else projection.removeprefix("gated-"),
            is_gated=projection.startswith("gated-"),
            has_biases=False,
            epsilon=config.get("layer_norm_epsilon", 1e-6),
            norm_first=True,
            buckets=config.get("relative_attention_num_buckets", 32),
            farthest=config.get("relative_attention_max_distance", 128),
            logit_scale=1.0 if has_output_table(config) else width**-0.5,
        )
    head_size = width // config["encoder_attention_heads"]
    return Architecture(
        width=width,
        heads=config["encoder_attention_heads"],
        head_size=head_size,
        inner_width=config["encoder_ffn_dim"],
        encoder_layers=config["encoder_layers"],
        decoder_layers=config["decoder_layers"],
        activation=config["activation_function"],
        norm_first=kind == "m2m_100",
        norms_embeddings=kind == "bart",
        attention_scale=head_size**-0.5,
        positions=config.get("max_position_embeddings", _POSITIONS),
        input_scale=width**0.5 if config.get("scale_embedding", kind == "m2m_100") else 1.0,
    )


def has_output_table(config: Mapping[str, Any]) -> bool:
    """Whether the logits come from another table than the embeddings, as in flan-t5, mT5 and MADLAD."""
    is_tied = config.get("tie_word_embeddings", True) and config.get("scale_decoder_outputs", True)
    return config["model_type"] == "mt5" or (config["model_type"] == "t5" and not is_tied)


def layer_names(kind: str, stack: str, layer: int) -> dict[str, str]:
    """The publisher's name for each part of a layer of the `stack` "encoder" or "decoder", by ours."""
    if kind in T5_TYPES:
        last = 2 if stack == "decoder" else 1
        prefix, projections = f"{stack}.block.{layer}.layer.", ("q", "k", "v", "o")
        attentions = {"attention": "0.SelfAttention", "source_attention": "1.EncDecAttention"}
        names = {
            "attention_norm": "0.layer_norm",
            "source_norm": "1.layer_norm",
            "feed_forward_norm": f"{last}.layer_norm",
            "widen": f"{last}.DenseReluDense.wi",
            "gate": f"{last}.DenseReluDense.wi_0",
            "gated": f"{last}.DenseReluDense.wi_1",
            "narrow": f"{last}.DenseReluDense.wo",
        }
    else:
        prefix, projections = f"{stack}.layers.{layer}.", ("q_proj", "k_proj", "v_proj", "out_proj")
        attentions = {"attention": "self_attn", "source_attention": "encoder_attn"}
        names = {
            "attention_norm": "self_attn_layer_norm",
            "source_norm": "encoder_attn_layer_norm",
            "feed_forward_norm": "final_layer_norm",
            "widen": "fc1",
            "narrow": "fc2",
        }
    for ours, theirs in attentions.items():
        for part, projection in zip(("query", "key", "value", "result"), projections, strict=True):
            names[f"{ours}.{part}"] = f"{theirs}.{projection}"
    return {ours: prefix + theirs for ours, theirs in names.items()}


def stack_names(kind: str, stack: str) -> dict[str, str]:
    """Likewise, for the parts that a stack has once."""
    return {
        "last_norm": f"{stack}.final_layer_norm" if kind in T5_TYPES else f"{stack}.layer_norm",
        "embedding_norm": f"{stack}.layernorm_embedding",
        "positions": f"{stack}.embed_positions",
        "distances": f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias",
    }


def sinusoids(kind: str, positions: int, width: int) -> np.ndarray:
    """The position embeddings that Marian and M2M100 compute and do not store, [positions, width]."""
    half = width // 2
    first, steps = (0, half) if kind == "marian" else (2, half - 1)
    angles = np.arange(first, first + positions)[:, None] * 10_000.0 ** (-np.arange(half) / steps)
    return np.concatenate([np.sin(angles), np.cos(angles)], 1)
