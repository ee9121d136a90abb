"""Lookup tables whose files show neither their keys nor their texts.

Both are tuples of tensors, so that an export can hold them as constants or as variables. Both rest on
SipHash-2-4 of a secret message, after a public salt that is drawn anew for each table.
"""

import secrets
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.graph.ops import flat
from reorder_tf.runtime.sampling import batched

_BITS = 62  # The size of a hash.
# The op's key is fixed when the graph is traced, so the salt goes into the message instead.
_SIPHASH_KEY = [0x0706050403020100, 0x0F0E0D0C0B0A0908]
_SALT_BYTES = 16
_BLOCK = 7  # The bytes that one hash encrypts.
_FEWEST_BLOCKS = 8
_BATCH = 20_000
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
        return cls.of_hashes(salt, salted_hash(salt, tf.convert_to_tensor(keys, tf.string)))

    @classmethod
    def of_hashes(cls, salt: tf.Tensor, hashes: np.ndarray) -> "HashedRows":
        hashes = np.append(-1, hashes)  # Below any hash, so that a search always ends on one.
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
    def of(cls, entries: Iterable[tuple[bytes, bytes]]) -> "EncryptedTable":
        """From keys, no two alike, and their texts. It holds only one batch of them in the clear."""
        key_salt, secret_salt, stream_salt = (_new_salt() for _ in range(3))
        key_salts, forgotten = (tf.stack([_new_salt(), _new_salt()]) for _ in range(2))
        stored: set[int] = set()

        def encrypted(batch: list[tuple[bytes, bytes]]) -> tuple[tf.Tensor, ...]:
            keys, texts = (tf.constant([entry[side] for entry in batch], tf.string) for side in (0, 1))
            # Equal texts get one secret, even in different batches, and so are stored once.
            halves = salted_hash(forgotten, texts[:, None])
            new = {half: row for row, half in enumerate(halves.numpy()[:, 0].tolist()) if half not in stored}
            stored.update(new)
            secret = _spelled(tf.gather(halves, tf.constant(list(new.values()), tf.int32)))
            blocks, sizes = _as_blocks([batch[row][1] for row in new.values()])
            of_keys = salted_hash(key_salt, keys), halves ^ salted_hash(key_salts, keys[:, None])
            stream, *_ = _key_stream(stream_salt, secret, sizes)
            return *of_keys, salted_hash(secret_salt, secret), sizes, blocks ^ stream

        columns = zip(*map(encrypted, chain([[]], batched(entries, _BATCH))), strict=True)
        keys, locked, texts, sizes, blocks = map(np.concatenate, columns)
        # In the order of their hashes, the rows no longer tell which key came with which text.
        by_key, by_text, stops = np.argsort(keys), np.argsort(texts), np.cumsum(sizes, dtype=np.int32)
        places, _ = flat.ranges((stops - sizes)[by_text], stops[by_text])
        return cls(
            HashedRows.of_hashes(key_salt, keys[by_key]),
            key_salts,
            tf.constant(np.pad(locked[by_key], [(1, 0), (0, 0)])),
            HashedRows.of_hashes(secret_salt, texts[by_text]),
            stream_salt,
            tf.constant(np.cumsum(np.pad(sizes[by_text], (2, 0)), dtype=np.int32)),
            tf.constant(blocks[places]),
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


def _as_blocks(texts: Sequence[bytes]) -> tuple[tf.Tensor, tf.Tensor]:
    """The padded texts' blocks, each packed into an int64, and how many each text has."""
    sizes = [max(1 << ((len(text) - 1) // _BLOCK).bit_length(), _FEWEST_BLOCKS) for text in texts]
    padded = b"".join(text.ljust(size * _BLOCK, _PADDING) for text, size in zip(texts, sizes, strict=True))
    rows = np.frombuffer(padded, np.uint8).reshape(-1, _BLOCK)
    return tf.constant(np.pad(rows, [(0, 0), (0, 1)]).view("<i8")[:, 0]), tf.constant(sizes, tf.int32)


def _key_stream(salt: tf.Tensor, secret: tf.Tensor, sizes: tf.Tensor) -> tuple[tf.Tensor, ...]:
    """Counter mode. For each block of all texts: its hash, its place in its text, and that text's number."""
    place, owner = flat.ranges(0, sizes)
    return salted_hash(salt, tf.gather(secret, owner) + " " + tf.strings.as_string(place)), place, owner


def _spelled(halves: tf.Tensor) -> tf.Tensor:
    return tf.strings.reduce_join(tf.strings.as_string(halves), 1, separator=" ")
