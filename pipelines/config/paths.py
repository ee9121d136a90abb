"""The paths among some settings. Each may be given as an address in a store, and then becomes its copy's."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, PlainSerializer, ValidationInfo

from reorder_tf.runtime.stores.address import located
from reorder_tf.runtime.stores.copies import copy_of, fetched

# The context for settings whose files will be read. Those of a finished run may have gone.
TO_BE_READ = {"fetches": True}


def input_path(given: str | Path, info: ValidationInfo) -> Path:
    return fetched(given) if info.context == TO_BE_READ else copy_of(given)


_AS_GIVEN = PlainSerializer(lambda path: str(located(path)), when_used="json")
Input = Annotated[Path, AfterValidator(input_path), _AS_GIVEN]
Directory = Annotated[Path, AfterValidator(copy_of), _AS_GIVEN]  # Its user fetches what it needs.


def paths_in(value: object) -> Iterator[Path]:
    """However deep they lie."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel | tuple | list):
        for part in value:
            yield from paths_in(part)
