"""The part of a config that names the text."""

import re
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import regex
from pydantic import BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from pipelines.config.paths import Input, input_path
from reorder_tf.formats.readers import files_in
from reorder_tf.formats.resources.files import are_resources
from reorder_tf.formats.resources.naming import language_of_resource
from reorder_tf.settings import Settings
from reorder_tf.text.languages import language_of_file, tag_of


def _language(given: object) -> object:
    if given is False:
        return "no"  # YAML reads Norwegian's code so.
    # It becomes part of a directory's name.
    if isinstance(given, str) and not regex.fullmatch(r"\p{L}[\w\p{Cf} (),'’@-]{0,59}", given):
        raise ValueError(f"{given!r} is not a language's code or name, such as de, pt-BR or German")
    return given


Language = Annotated[str, BeforeValidator(_language)]
Columns = Annotated[
    tuple[str, str], BeforeValidator(lambda given: given.split(",") if isinstance(given, str) else given)
]


class CorpusFiles(Settings):
    """Where one corpus is: a file for each side, or files that hold both."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    source: Input | None = Field(None, description="Source sentences, one a line.")
    target: Input | None = Field(None, description="Their translations, line for line.")
    pairs: Input | tuple[Input, ...] | None = Field(
        None,
        description="Both sides in a table, TMX, a catalogue, a FLEx or ELAN text, or a dictionary's "
        "examples: files or folders.",
    )
    columns: Columns | None = Field(
        None, description="Its source and target columns: names, or numbers from 1."
    )
    encoding: str = Field("utf-8", description="The encoding of the text files.")

    @field_validator("pairs", mode="before")
    @classmethod
    def _files_for_folders(cls, given: Any, info: ValidationInfo) -> object:
        """A folder becomes its files here, so that a run notices when they change."""
        names = given if isinstance(given, list | tuple) else [] if given is None else [given]
        if not all(isinstance(name, str | PathLike) for name in names):
            raise ValueError("give a file or a folder, or a list of them")
        found: list[Path] = []
        for path in (input_path(name, info) for name in names):
            if path.is_dir() and not (files := files_in(path)):
                return path  # Reading it says what is wrong.
            found += files if path.is_dir() else [path]
        unique = tuple(dict.fromkeys(found))
        return unique[0] if len(unique) == 1 else unique or None

    @model_validator(mode="after")
    def _one_form(self) -> "CorpusFiles":
        if bool(self.source) != bool(self.target) or (self.source and self.pairs):
            raise ValueError("give --source and --target together, or --pairs alone")
        return self


class Extra(CorpusFiles):
    weight: float = Field(1.0, gt=0, description="What each of these pairs counts for in the loss.")

    @model_validator(mode="after")
    def _has_files(self) -> "Extra":
        if not (self.source or self.pairs):
            raise ValueError("name its source and target, or its pairs")
        return self


class Data(CorpusFiles):
    source_lang: Language | None = Field(
        None,
        description="Such as `fa`, `pes_Arab` or `Persian`. By default, the file name's ending.",
    )
    target_lang: Language | None = Field(
        None, description="Such as `en`. By default, the file name's ending."
    )
    dev_source: Input | None = Field(None, description="Dev sentences. By default, some pairs are held out.")
    dev_target: Input | None = Field(None, description="Their references.")
    test_source: Input | None = Field(
        None, description="Test sentences. By default, some pairs are held out."
    )
    test_target: Input | None = Field(None, description="Their references.")
    pretokenized: bool = Field(
        False, description="A word is what stands between spaces, in input and output."
    )
    extra: tuple[Extra, ...] = Field(
        (), description="More training files, each with a `weight`; see docs/training.md."
    )

    @model_validator(mode="after")
    def _has_no_empty_folder(self) -> "Data":
        for files in (self, *self.extra):
            if isinstance(files.pairs, Path) and files.pairs.is_dir():
                raise ValueError(f"{files.pairs} holds no table, memory or catalogue; see docs/data.md")
        return self

    @model_validator(mode="after")
    def _splits_are_whole(self) -> "Data":
        for split in ("dev", "test"):
            if bool(getattr(self, f"{split}_source")) != bool(getattr(self, f"{split}_target")):
                raise ValueError(f"give --{split}-source and --{split}-target together")
        return self

    @property
    def languages(self) -> tuple[str, str]:
        """Canonical BCP 47 tags. Empty where unknown."""
        source, target = self._named(language_of_file)
        return tag_of(source), tag_of(target)

    @property
    def written_languages(self) -> tuple[str, str]:
        """As the user wrote them, to name the default directories. Empty where unknown."""
        return self._named(_short_ending)

    def _named(self, by_ending: Callable[[Path | None], str]) -> tuple[str, str]:
        if self.source and self.target and are_resources(self.source, self.target):
            source, target = map(language_of_resource, (self.source, self.target))
        else:
            source, target = map(by_ending, (self.source, self.target))
        return self.source_lang or source, self.target_lang or target


def _short_ending(path: Path | None) -> str:
    # Existing work directories are named by this very rule, so it must not learn more endings.
    named = re.search(
        r"\.(?!txt|raw|tok|src|tgt|trg|ref|dev|out|gz)([a-z]{2,3})(\.txt)?(\.gz)?$", path.name if path else ""
    )
    return named[1] if named else ""
