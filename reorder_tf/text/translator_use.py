"""What a model notes of the pretrained translator that it was fine-tuned from."""

from pydantic import BaseModel, ConfigDict

from reorder_tf.text.encoder_use import Origin


class TranslatorUse(BaseModel):
    """The trained network holds all the weights, so an export needs nothing more of the download."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    origin: Origin
    languages: tuple[str, str]  # They choose its prompt.
    characters: tuple[str, str]  # Of each side of the corpus.
    licence_texts: dict[str, str]
