"""Which pretrained translator suits a language pair, whether this machine can train it, and how."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reorder_tf.errors import InputError
from reorder_tf.pretrained.families import T5_TYPES
from reorder_tf.pretrained.hub import declared_licence, is_non_commercial, terms_of_use
from reorder_tf.pretrained.translator import PretrainedTranslator, open_translator
from reorder_tf.runtime.progress import say, warn
from reorder_tf.text.languages import base_code
from reorder_tf.text.pretrained_use import Origin

AUTO = "auto"
_T5_PAIRS = {("en", "de"), ("en", "fr"), ("en", "ro")}
_GB = 10**9
# In bytes, from runs of t5-small and flan-t5-base. A trained weight has its copies for Adam and the average.
_BASE_MEMORY, _PER_TRAINED, _PER_FIXED = 4 * _GB, 48, 16
_MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")  # A container's.


def choose_translator(given: str, languages: tuple[str, str]) -> Origin:
    """Fetches what `--pretrained` names, unless it is here already or too large to train."""
    translator = _best_for(languages) if given.lower() == AUTO else PretrainedTranslator.named(given)
    if (needed := memory_to_train(translator)) > (present := machine_memory()):
        raise InputError(
            f"Training {translator.name} takes about {needed / _GB:.0f} GB of memory, and this machine has "
            f"{present / _GB:.0f} GB. Give a smaller model, or leave --pretrained out."
        )
    origin = translator.origin
    if is_non_commercial(licence := declared_licence(translator.licence_texts())):
        warn(f"You are starting from {origin.label}. {terms_of_use(licence)}")
    return origin


def fine_tuning_settings(origin: Origin) -> dict[str, Any]:
    """The defaults that differ for a pretrained translator, by dotted key."""
    is_t5 = open_translator(origin).model_type in T5_TYPES
    return {
        "model.variant": "baseline",
        "model.dropout": 0.0,
        # T5's weights are some ten times as large as those of BART's family.
        "train.learning_rate": 0.001 if is_t5 else 0.0001,
        "train.warmup_steps": 15,
        "train.weight_decay": 0.0,
        "train.guidance": 0.1,
    }


def t5_translates(languages: tuple[str, str]) -> bool:
    """Whether T5 was trained on this pair."""
    return tuple(map(base_code, languages)) in _T5_PAIRS


def memory_to_train(translator: PretrainedTranslator) -> int:
    """In bytes."""
    sizes = translator.architecture
    fixed = len(translator.rows) * sizes.width * (1 + translator.has_output_table)
    return _BASE_MEMORY + _PER_TRAINED * sizes.layer_parameters + _PER_FIXED * fixed


def machine_memory() -> int:
    """In bytes."""
    present = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limit = _MEMORY_LIMIT.read_text().strip() if _MEMORY_LIMIT.exists() else ""
    return min(present, int(limit)) if limit.isdigit() else present


def _best_for(languages: tuple[str, str]) -> PretrainedTranslator:
    if not all(languages):
        raise InputError("--pretrained auto must know the languages. Give --source-lang and --target-lang.")
    for translator in _candidates(languages):
        if memory_to_train(translator) <= machine_memory():
            say(f"--pretrained auto takes {translator.name}.")
            return translator
    raise InputError(
        "Found no pretrained translator from {} to {} that this machine can fetch and train, and whose "
        "licence allows any use. Name one yourself, or leave --pretrained out.".format(*languages)
    )


def _candidates(languages: tuple[str, str]) -> Iterator[PretrainedTranslator]:
    """Those that know the pair and can be fetched, best first. Their licences all allow any use."""
    with suppress(InputError):
        yield PretrainedTranslator.named("Helsinki-NLP/opus-mt-{}-{}".format(*map(base_code, languages)))
    with suppress(InputError):
        if t5_translates(languages):
            yield PretrainedTranslator.named("t5-small")
    with suppress(InputError):
        if all(map((m2m := PretrainedTranslator.named("m2m100_418m")).has_tag, languages)):
            yield m2m
