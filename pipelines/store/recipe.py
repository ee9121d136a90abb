"""What a user asked of one network. A run finds its earlier training by this, even in a later release."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from pipelines.artifacts import Model, digest_of, identity
from pipelines.config.run import Config, Member, Role
from pipelines.corpus.given_text import GivenText
from reorder_tf.errors import InputError
from reorder_tf.graph.additions import TextPair
from reorder_tf.pretrained.choosing import fine_tuning_settings
from reorder_tf.settings import AlignSettings, ModelSettings, PreorderSettings
from reorder_tf.text.pretrained_use import Origin

EPOCHS = "train.epochs"  # Left out of a recipe, so that another number continues the same training.
_RATE = "train.learning_rate"
_FINE_TUNING_DIVISOR = 3  # At the full rate, a fine-tuning would undo what its parent has learnt.


class Recipe(BaseModel, frozen=True):
    """All that shapes a network's weights."""

    text: str  # `GivenText.learnt_from`
    preset: str
    seed: int
    parent: str | None  # The digest of the model that is fine-tuned.
    transfers: bool = False  # Whether that model is of another language pair, and gives only its weights.
    encoder: str | None = None  # The pretrained encoder's revision, whatever name it was given by.
    translator: str | None = None  # Likewise, the pretrained translator's.
    dictionary: str | None = None  # The digest of the entries that the network learns from.
    given: dict[str, Any]  # What the user set, by dotted key. A file counts by its content.
    resolved: dict[str, Any]  # All settings: the given ones, and that release's defaults for the rest.

    def is_met_by(self, stored: "Recipe") -> bool:
        """Whether a `stored` training is the one that this recipe asks for.

        Only settings that one of them set are compared, since defaults may change between releases.
        """
        settings = {"given", "resolved"}
        return self.model_dump(exclude=settings) == stored.model_dump(exclude=settings) and all(
            self.resolved.get(key) == stored.resolved.get(key) for key in self.given | stored.given
        )

    def section(self, name: str) -> dict[str, Any]:
        return section_of(self.resolved, name)

    @property
    def align(self) -> AlignSettings:
        return AlignSettings(**self.section("align"))

    @property
    def preorder(self) -> PreorderSettings:
        return PreorderSettings(**self.section("preorder"))


def recipe_of(
    config: Config,
    member: Member,
    text: GivenText,
    parent: Model | None,
    transfers: bool = False,
    encoder: Origin | None = None,
    entries: Sequence[TextPair] = (),
    translator: Origin | None = None,
) -> Recipe:
    """The recipe of one `member` of a run's ensemble. `entries` are a dictionary's."""
    variant = {"variant": member.variant} if member.variant else {}
    usual = fine_tuning_settings(translator) if translator else {}
    inherited = parent.facts["model"] if parent else section_of(usual, "model")
    model = ModelSettings(**{**inherited, **config.model.model_dump(exclude_unset=True), **variant})
    resolved = {key: value for key, value, _ in _settings(config.model_copy(update={"model": model}))}
    del resolved[EPOCHS]
    given = {*given_settings(config), *(f"model.{name}" for name in variant)}
    resolved |= {key: value for key, value in usual.items() if key.startswith("train.") and key not in given}
    if translator and model.variant == "ri":
        raise InputError(
            "A pretrained translator reads the source as it stands, so the variant cannot be ri."
        )
    if parent and not transfers and _RATE not in given:
        resolved[_RATE] /= _FINE_TUNING_DIVISOR
    return Recipe(
        text=text.learnt_from,
        preset=config.preset,
        seed=config.seed if member.seed is None else member.seed,
        parent=parent.digest if parent else None,
        transfers=transfers,
        encoder=encoder.revision if encoder else None,
        translator=translator.revision if translator else None,
        dictionary=digest_of(entries) if entries else None,
        given={key: value for key, value in resolved.items() if key in given},
        resolved=resolved,
    )


def given_settings(config: Config) -> dict[str, Any]:
    """The settings that shape a model and that the user set, as opposed to a default or a preset."""
    return {
        key: value
        for key, value, is_set in _settings(config)
        if is_set and value is not None and value != identity(config.from_preset.get(key))
    }


def section_of(settings: Mapping[str, Any], name: str) -> dict[str, Any]:
    """The dotted `settings` under `name`, without that prefix."""
    return {key.partition(".")[2]: value for key, value in settings.items() if key.startswith(f"{name}.")}


def _settings(config: Config) -> Iterator[tuple[str, Any, bool]]:
    """Yields each setting that shapes a model: its dotted key, its value, and whether it was set."""
    for name, field in type(config).model_fields.items():
        if any(isinstance(mark, Role) for mark in field.metadata):
            continue
        part = getattr(config, name)
        if isinstance(part, BaseModel):
            for key, value in part:
                yield f"{name}.{key}", identity(value), key in part.model_fields_set
        else:
            yield name, identity(part), name in config.model_fields_set
