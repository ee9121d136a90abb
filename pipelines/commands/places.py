"""The types of flags that may name a place in an object store. A flag of type `Path` may not."""

from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.runtime.stores.address import Address, located
from reorder_tf.runtime.stores.copies import copy_of, fetched


class Input(str):
    """A file or a folder that is downloaded before the command starts."""


class Directory(str):
    """One of which the command fetches what it needs."""


def as_local(flag: object) -> object:
    """A flag's value, with a local path for each place."""
    match flag:
        case Input():
            return fetched(flag)
        case Directory():
            return copy_of(flag)
        case Path() if isinstance(address := located(flag), Address):
            raise InputError(f"{address} names a remote place, and this flag takes only a local path.")
        case list():
            return list(map(as_local, flag))
    return flag
