"""Lookup tables whose files show neither their keys nor their texts.

Both are tuples of tensors, so that an export can hold them as constants or as variables. Both rest on
SipHash-2-4 of a secret message, after a public salt that is drawn anew for each table.
"""

import secrets
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.graph.ops import flat

_BITS = 62  # The size of a hash.
# The op's key is fixed when the graph is traced, so the salt goes into the message instead.
_SIPHASH_KEY = [0x0706050403020100, 0x0F0E0D0C0B0A0908]
_SALT_BYTES = 16
_BLOCK = 7  # The bytes that one hash encrypts.
_FEWEST_BLOCKS = 8
_PADDING = b"\xfd"  # No UTF-8 holds this byte.
_BYTES = [b"" if value == _PADDING[0] else bytes([value]) for value in range(256)]


def salted_hash(salt: tf.Tensor, messages: tf.Tensor) -> tf.Tensor:
    """An int64 for each of `messages`, which have any shape."""
    return tf.strings.to_hash_bucket_strong(salt + messages, 1 << _BITS, _SIPHASH_KEY)


class HashedRows(NamedTuple):
    """Maps the nth key to n + 1, and anything else to 0. Whoever guesses a key can confirm it."""

    salt: tf.Tensor
    hashes: tf.Tensor  # [keys + 1] in ascending order
    rows: tf.Tensor  # [keys + 1]

    @classmethod
    def of(cls, keys: Sequence[str | bytes] | tf.Tensor) -> "HashedRows":
        salt = _new_salt()
        # The first is below any hash, so that a search always ends on one.
        hashes = np.append(-1, salted_hash(salt, tf.convert_to_tensor(keys, tf.string)))
        return cls(salt, tf.constant(np.sort(hashes)), tf.constant(np.argsort(hashes), tf.int32))

    def lookup(self, keys: tf.Tensor) -> tf.Tensor:
        """The row of each of `keys`, which have any shape."""
        asked = salted_hash(self.salt, keys)
        place = flat.rank_in(self.hashes, asked) - 1
        return tf.where(tf.gather(self.hashes, place) == asked, tf.gather(self.rows, place), 0)


class EncryptedTable(NamedTuple):
    """Maps keys to texts. Each text is encrypted under a random secret, which each of its keys unlocks.

    Texts are padded to a power of two of blocks, and nothing shows which keys belong to which text.
    """

    key_rows: HashedRows
    key_salts: tf.Tensor  # [2] one for each half of a secret
    locked_secrets: tf.Tensor  # [keys + 1, 2]
    secret_rows: HashedRows
    stream_salt: tf.Tensor
    starts: tf.Tensor  # [texts + 2] each text's first block
    blocks: tf.Tensor  # [blocks]

    @classmethod
    def of(cls, entries: Mapping[bytes, bytes]) -> "EncryptedTable":
        keys, texts = _shuffled(list(entries)), _shuffled(list(set(entries.values())))
        halves = np.frombuffer(secrets.token_bytes(16 * len(texts)), np.int64).reshape(-1, 2)
        halves = halves & ((1 << _BITS) - 1)
        key_salts, stream_salt = tf.stack([_new_salt(), _new_salt()]), _new_salt()

        numbers = {text: number for number, text in enumerate(texts)}
        key_tensor = tf.constant(keys, tf.string)
        locks = salted_hash(key_salts, key_tensor[:, None])
        locked = halves[[numbers[entries[key]] for key in keys]] ^ locks.numpy()

        sizes = [max(1 << ((len(text) - 1) // _BLOCK).bit_length(), _FEWEST_BLOCKS) for text in texts]
        stream, *_ = _key_stream(stream_salt, _spelled(halves), tf.constant(sizes, tf.int32))
        return cls(
            HashedRows.of(key_tensor),
            key_salts,
            tf.constant(np.pad(locked, [(1, 0), (0, 0)])),
            HashedRows.of(_spelled(halves)),
            stream_salt,
            tf.constant(np.cumsum([0, 0, *sizes], dtype=np.int32)),
            tf.constant(_as_blocks(texts, sizes) ^ stream.numpy()),
        )

    def holds(self, keys: tf.Tensor) -> tf.Tensor:
        """Whether it has each of `keys`, which have any shape."""
        return self.key_rows.lookup(keys) > 0

    def lookup(self, keys: tf.Tensor) -> tf.Tensor:
        """The text of each of [keys], or "". A key whose hash only happens to be listed unlocks nothing."""
        locked = tf.gather(self.locked_secrets, self.key_rows.lookup(keys))
        secret = _spelled(locked ^ salted_hash(self.key_salts, keys[:, None]))
        start, stop = (tf.gather(self.starts, self.secret_rows.lookup(secret) + edge) for edge in (0, 1))
        stream, place, owner = _key_stream(self.stream_salt, secret, stop - start)
        plain = tf.gather(self.blocks, tf.gather(start, owner) + place) ^ stream
        values = tf.bitwise.right_shift(plain[:, None], 8 * np.arange(_BLOCK)) & 0xFF
        return flat.join(tf.strings.reduce_join(tf.gather(_BYTES, values), 1), owner, tf.size(keys))


def _new_salt() -> tf.Tensor:
    return tf.constant(secrets.token_bytes(_SALT_BYTES))


def _shuffled(items: list[bytes]) -> list[bytes]:
    """Sorts by random numbers, since `SystemRandom.shuffle` makes a system call for each item."""
    order = np.argsort(np.frombuffer(secrets.token_bytes(8 * len(items)), np.uint64))
    return [items[place] for place in order.tolist()]


def _as_blocks(texts: Sequence[bytes], sizes: Sequence[int]) -> np.ndarray:
    """Pads each text to its number of blocks, and packs each block into an int64."""
    padded = b"".join(text.ljust(size * _BLOCK, _PADDING) for text, size in zip(texts, sizes, strict=True))
    rows = np.frombuffer(padded, np.uint8).reshape(-1, _BLOCK)
    return np.pad(rows, [(0, 0), (0, 1)]).view("<i8")[:, 0]


def _key_stream(salt: tf.Tensor, secret: tf.Tensor, sizes: tf.Tensor) -> tuple[tf.Tensor, ...]:
    """Counter mode. For each block of all texts: its hash, its place in its text, and that text's number."""
    place, owner = flat.ranges(0, sizes)
    return salted_hash(salt, tf.gather(secret, owner) + " " + tf.strings.as_string(place)), place, owner


def _spelled(halves: tf.Tensor) -> tf.Tensor:
    return tf.strings.reduce_join(tf.strings.as_string(halves), 1, separator=" ")
