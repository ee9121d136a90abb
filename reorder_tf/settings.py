"""The library's settings, typed and validated. Their descriptions are the reference in docs/settings.md."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from reorder_tf.limits import MAX_SENTENCE_WORDS

AlignMethod = Literal["eflomal", "ibm4", "hmm", "fast_align"]
PreorderMethod = Literal["extended", "nakagawa"]
TrainingOrder = Literal["bi", "bg", "hg", "hg_stable"]
Variant = Literal["baseline", "rpl", "ri", "rl"]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class AlignSettings(Settings):
    method: AlignMethod = Field("eflomal", description="The aligner. `ibm4` is what GIZA++ runs.")
    sample: int = Field(50_000, ge=1, description="The aligner learns from at most this many pairs.")


class PreorderSettings(Settings):
    method: PreorderMethod = Field(
        "extended", description="Our features and learner, or Nakagawa's as published."
    )
    passes: int = Field(5, ge=1, le=1000, description="Passes over the sample.")
    sample: int = Field(
        50_000, ge=1, description="The BTG and word classes learn from at most this many pairs."
    )
    words: int = Field(
        160_000, ge=1, description="A pass visits about this many words at most, and the next one goes on."
    )
    links: Literal["bi", "bg"] = Field(
        "bi",
        description="The served BTG learns from intersection (`bi`) or grow-diag-final-and (`bg`) links.",
    )
    orders: tuple[TrainingOrder, ...] = Field(
        ("bi",),
        min_length=1,
        description="The orders that the network trains on. Of several, each visit draws one.",
    )
    folds: int = Field(
        3,
        ge=1,
        le=20,
        description="Each fold is ordered by a BTG that never saw it. 1 turns this cross-fitting off.",
    )

    def share_of(self, words: int) -> float:
        """How much of a sample of this many words one pass visits."""
        return min(self.words / words, 1)


class ModelSettings(Settings):
    variant: Variant = Field("rl", description="Which readings the encoder makes; see docs/training.md.")
    join: Literal["by_word", "by_step"] = Field(
        "by_word", description="The reordered states sit beside their own words, or as read (the paper's)."
    )
    decoder: Literal["stacked", "paper"] = Field(
        "stacked", description="Two GRUs, each followed by attention, or the paper's single GRU."
    )
    embedding: int = Field(256, ge=1, le=4096, description="Width of the embeddings.")
    encoder_units: int = Field(128, ge=1, le=4096, description="Width of each encoder GRU.")
    decoder_units: int = Field(
        256,
        ge=1,
        le=4096,
        description="Width of the `paper` decoder's GRU. The `stacked` one is as wide as the embeddings.",
    )
    attention_units: int = Field(128, ge=1, le=4096, description="Width of additive attention.")
    heads: int = Field(4, ge=1, description="Attention heads of the `stacked` decoder.")
    dropout: float = Field(0.2, ge=0, lt=1, description="Share of activations dropped in training.")
    word_dropout: float = Field(0.0, ge=0, lt=1, description="Share of input pieces hidden in training.")

    @model_validator(mode="after")
    def _heads_fit(self) -> "ModelSettings":
        if self.decoder == "stacked" and (self.embedding % self.heads or self.attention_units % self.heads):
            raise ValueError("embedding and attention_units must be multiples of heads")
        return self


class TrainSettings(Settings):
    epochs: int | None = Field(
        None,
        ge=1,
        description="Passes over the corpus. By default it follows the corpus. Raising it continues a run.",
    )
    effort: float = Field(1.0, gt=0, le=100, description="Multiplies the epochs that follow from the corpus.")
    patience: int | None = Field(
        None,
        ge=1,
        description="In place of the planned schedule, halve the rate when dev chrF stalls, and stop after "
        "this many stalls in a row, or halvings.",
    )
    batch_tokens: int | None = Field(
        None, ge=16, description="Pieces in a batch, over all replicas. By default it grows with the corpus."
    )
    learning_rate: float = Field(0.003, gt=0, description="Adam's peak rate.")
    warmup_steps: int = Field(200, ge=1, description="Steps over which the rate rises to its peak.")
    weight_decay: float | None = Field(
        None, ge=0, description="Decoupled weight decay on the matrices. By default it falls with the corpus."
    )
    label_smoothing: float = Field(0.1, ge=0, lt=1, description="Probability spread over all pieces.")
    guidance: float = Field(0.3, ge=0, description="Weight of the guided alignment loss.")
    guidance_decay: float = Field(
        0.9, ge=0, le=1, description="That weight is multiplied by this each epoch."
    )
    averaging: float = Field(
        0.998, ge=0, lt=1, description="Decay of the moving average of weights that is served."
    )
    clip_norm: float = Field(1.0, gt=0, description="The longest gradient.")
    precision: Literal["auto", "float32", "mixed_bfloat16", "mixed_float16"] = Field(
        "auto", description="By default mixed on a GPU, and on a CPU that multiplies bfloat16."
    )


class DecodeSettings(Settings):
    beam: int = Field(5, ge=1, le=16, description="The export's default beam size.")
    length_penalty: float | None = Field(
        None,
        ge=0,
        le=4,
        description="Hypotheses are ranked by log probability / length ** this. "
        "By default it makes the dev translations as long as their references.",
    )
    longest_sentence: int | None = Field(
        None,
        ge=6,
        le=MAX_SENTENCE_WORDS,
        description="A sentence of more words is translated in chunks. By default it follows the corpus.",
    )
