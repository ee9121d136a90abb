"""Makes a config. Later layers win: defaults, the preset, the file, flags, --set."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from pipelines.config.data import Extra
from pipelines.config.paths import TO_BE_READ, paths_in
from pipelines.config.run import PRESETS, RULINGS, Config, Member, Role, role_of
from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines
from reorder_tf.runtime.stores.copies import fetched


def read_config(file: Path | None, flags: Mapping[str, object], assignments: Iterable[str] = ()) -> Config:
    """`flags` has dotted keys, and each assignment reads KEY=VALUE."""
    stored = _parse("\n".join(read_lines(file)), str(file)) if file else None
    if not isinstance(stored, dict | None):
        raise InputError(f"{file} must hold `key: value` lines; see docs/settings.md.")
    layers = [_nested(*entry) for entry in (*flags.items(), *map(_assignment, assignments))]
    given = reduce(_merged, layers, stored or {})
    data = given.get("data", {})
    is_example = isinstance(data, dict) and not (data.get("source") or data.get("pairs"))
    preset = given.get("preset", "tiny" if is_example else "default")
    defaults = PRESETS.get(preset, {}) if isinstance(preset, str) else {}
    config = _validated(_merged({"preset": preset, **defaults}, given), TO_BE_READ)
    chosen = dict(_dotted(given))
    config.from_preset.update((key, value) for key, value in _dotted(defaults) if key not in chosen)
    return config


def for_export(finished: Config, flags: Mapping[str, object], assignments: Sequence[str]) -> Config:
    """A finished run's config with the user's changes. One that would need training is refused."""
    changes = list(map(_assignment, assignments))
    for key, _ in changes:
        name = key.partition(".")[0]
        if name in Config.model_fields and name not in RULINGS and role_of(name) != Role.SERVING:
            raise InputError(f"{key} shapes the model. Set it with `reorder-tf run`.")
    # The work directory has saved what these files held, and the files may have gone.
    stored = {key: value for key, value in finished.stored.items() if key not in RULINGS}
    config = _validated(reduce(_merged, (_nested(*entry) for entry in (*flags.items(), *changes)), stored))
    for path in paths_in([getattr(config, key) for key in RULINGS]):
        fetched(path)
    return config


def _validated(settings: Mapping[str, Any], context: object = None) -> Config:
    try:
        return Config.model_validate(settings, context=context)
    except ValidationError as error:
        raise InputError(_explained(error.errors()[0])) from error


def dotted_fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from dotted_fields(type(field.default), f"{prefix}{name}.")
        else:
            yield prefix + name, field


def _dotted(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        yield from _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _parse(text: str, where: str) -> Any:
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{where}{line}: not valid YAML ({getattr(error, 'problem', error)}).") from error


def _assignment(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, as in train.epochs=20, not {text!r}.")
    return key.strip(), _parse(value, f"--set {key}")


def _nested(key: str, value: object) -> Any:
    return reduce(lambda inner, name: {name: inner}, reversed(key.split(".")), value)


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return {**under, **{key: _merged(under.get(key), value) for key, value in over.items()}}


def _explained(problem: Mapping[str, Any]) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] != "extra_forbidden":
        return f"{key or 'Settings'}: {problem['msg'].removeprefix('Value error, ').removesuffix('.')}."
    if isinstance(problem["input"], dict) and problem["input"]:
        key += f".{next(iter(problem['input']))}"
    models = (Config, ""), (Extra, "data.extra."), (Member, "ensemble.")
    known = [name for model in models for name, _ in dotted_fields(*model)]
    misplaced = [name for name in known if name.rpartition(".")[2] == key.rpartition(".")[2]]
    nearest = get_close_matches(key, misplaced or known, 1, 0)[0]
    return f"Unknown setting {key!r}. Did you mean {nearest!r}? docs/settings.md lists them all."
