"""A place in an object store, with the methods of a `Path` that shards and versions need."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from io import BytesIO
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from reorder_tf.errors import InputError
from reorder_tf.runtime.scratch import addressed
from reorder_tf.runtime.stores.client import SCHEMES, client

Version = dict[str, str]  # S3 tells an object's versions apart by `e_tag`, and GCS by `version`.

# A `Path` keeps only one of the two slashes.
_ADDRESS = re.compile(r"([a-z][a-z0-9+.-]+):/(.*)", re.IGNORECASE | re.DOTALL)
_BUCKET, _CONTROL = re.compile(r"\w[\w.-]*", re.ASCII), re.compile(r"[\0-\x1f\x7f\ud800-\udfff]")


class Listed(NamedTuple):
    size: int
    tag: str  # Changes with the content.


@dataclass(frozen=True)
class Address:
    """An object, or the folder of all objects whose keys begin with its key."""

    scheme: str
    bucket: str
    key: str

    def __str__(self) -> str:
        return f"{self.scheme}://{self.bucket}/{self.key}".removesuffix("/")

    def __truediv__(self, name: str) -> Self:
        return replace(self, key=posixpath.join(self.key, name))

    @property
    def name(self) -> str:
        return posixpath.basename(self.key) or self.bucket

    @property
    def parent(self) -> Self:
        return replace(self, key=posixpath.dirname(self.key))

    def resolve(self) -> Self:
        return self

    def exists(self) -> bool:
        return self.is_dir() or self.is_file()

    def is_dir(self) -> bool:
        with self._client() as store:
            return any(store.list(self.key, chunk_size=1))

    def is_file(self) -> bool:
        return bool(self._itself())

    def iterdir(self) -> Iterator[Self]:
        with self._client() as store:
            found = store.list_with_delimiter(self.key)
        keys = {*found["common_prefixes"], *(entry["path"] for entry in found["objects"])} - {self.key}
        return (replace(self, key=key) for key in keys)

    def objects(self) -> dict[Self, Listed]:
        """Lists all objects in this folder at any depth, or the object itself if it is no folder."""
        with self._client() as store:
            found = store.list(self.key).collect()
        # Consoles mark a folder with an empty object, such as `a/b/`. obstore lists that as the file `a/b`.
        folders = {self.key, *(str(up) for entry in found for up in Path(entry["path"]).parents)}
        files = [
            entry
            for entry in found
            if entry["path"] not in folders and (entry["size"] or replace(self, key=entry["path"]).is_file())
        ] or self._itself()
        return {replace(self, key=file["path"]): Listed(file["size"], file["e_tag"]) for file in files}

    def open(self, mode: Literal["rb"]) -> BytesIO:
        return BytesIO(self.read_bytes())

    def read_bytes(self) -> bytes:
        return self.read_versioned()[0]

    def read_versioned(self) -> tuple[bytes, Version]:
        with self._client() as store:
            found = store.get(self.key)
            version = _version(found.meta)
            return bytes(found.bytes()), version

    def download(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with self._client() as store, path.open("wb") as file:
                file.writelines(store.get(self.key))
        except BaseException:
            path.unlink(missing_ok=True)  # Half a file would look like a change, and be uploaded.
            raise

    def write(self, content: bytes | Path) -> str:
        """Writes the object, which appears whole or not at all, and returns its tag."""
        with self._client() as store:
            return store.put(self.key, content, max_concurrency=4)["e_tag"]

    def write_if(self, expected: Version | None, content: bytes) -> Version | None:
        """Writes only if the object is at the `expected` version or, given None, does not exist.

        Returns the new version, or None if the condition failed.
        """
        from obstore.exceptions import AlreadyExistsError, PreconditionError

        with self._client() as store, suppress(AlreadyExistsError, PreconditionError, FileNotFoundError):
            return _version(store.put(self.key, content, mode=expected or "create"))
        with suppress(FileNotFoundError):
            found, version = self.read_versioned()
            if found == content:  # Our write succeeded, but its answer was lost and the retry refused.
                return version
        return None

    def delete(self) -> None:
        """Deletes the object, or all objects in the folder."""
        if keys := [address.key for address in self.objects()]:
            with self._client() as store:
                store.delete(keys)

    def _itself(self) -> list[Any]:
        with suppress(FileNotFoundError), self._client() as store:
            return [store.head(self.key)] if self.key else []
        return []

    def _client(self) -> AbstractContextManager[Any]:
        return client(self.scheme, self.bucket, self.key)


Place = Path | Address


def located(given: str | PathLike[str] | Address) -> Place:
    """Returns an `Address` for an address or the path of its local copy, and a `Path` for all else."""
    if isinstance(given, Address):
        return given
    if not (found := _ADDRESS.match(addressed(fspath(given)))):
        return Path(given)
    scheme, (bucket, *parts) = found[1].lower(), re.findall("[^/]+", found[2]) or [""]
    if scheme not in SCHEMES:
        raise InputError(f"{scheme}:// names a remote place, and only s3:// and gs:// are read.")
    if not _BUCKET.fullmatch(bucket) or {".", ".."} & set(parts) or _CONTROL.search(found[2]):
        raise InputError(  # It is not quoted, since it may hold a secret.
            f"An address reads {scheme}://BUCKET/PATH, with no credentials, and no . or .. in its path."
        )
    return Address(scheme, bucket, "/".join(parts))


def _version(meta: Any) -> Version:
    return {name: meta[name] for name in ("e_tag", "version") if meta[name]}
