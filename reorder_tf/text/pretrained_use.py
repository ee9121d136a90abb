"""What a model notes of the pretrained encoder or translator that it uses."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

TAG = r"(?s) ?<.+>"  # Such a word is not read, so markup changes no other word's vector.
STEPS = 32  # A vector is stored in int8, with so many steps to a standard deviation.


class Origin(BaseModel):
    """Names one encoder for good, so that a model is never given another than it learnt from."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str  # On the hub, or a folder's absolute path.
    revision: str  # The hub's commit, or a digest of the folder's files.

    @property
    def is_folder(self) -> bool:
        return Path(self.name).is_absolute()

    @property
    def label(self) -> str:
        """For reports, which others read: it holds no path."""
        return Path(self.name).name if self.is_folder else self.name


class Spread(BaseModel):
    """Of each dimension of the source's word vectors. The network reads them standardised."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    mean: tuple[float, ...]
    deviation: tuple[float, ...]


class EncoderUse(BaseModel):
    """What an encoder does for one language pair. Its weights stay outside the model."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    origin: Origin
    scripts: tuple[str, ...]  # Its tokens in any other are dropped.
    spread: Spread | None  # None if the network does not read its vectors.
    is_bilingual: bool  # It knows both languages, so it can compare them.
    common_words: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # Of the source, and of the target.

    @property
    def parts(self) -> list[str]:
        return ["reading"] * bool(self.spread) + ["words", "links"] * self.is_bilingual


class TranslatorUse(BaseModel):
    """The translator that a model was fine-tuned from. The trained network holds all its weights."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    origin: Origin
    languages: tuple[str, str]  # They choose its prompt.
    characters: tuple[str, str]  # Of each side of the corpus.
    licence_texts: dict[str, str]
