"""Tables that answer for a key, but whose files show neither their keys nor their texts.

All rests on SipHash-2-4. Its key is a public salt, drawn anew for each use; the message is the secret.
"""

import secrets
from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from reorder_tf.graph.ops import flat

_BITS = 62  # Of a hash.
_BLOCK = 7  # The bytes that one hash covers.
_FEWEST_BLOCKS = 8
_PADDING = b"\xfd"  # No UTF-8 holds this byte.
_BYTES = [b"" if value == _PADDING[0] else bytes([value]) for value in range(256)]


class SaltedHash:
    def __init__(self) -> None:
        self.salt = [secrets.randbits(63), secrets.randbits(63)]

    def __call__(self, messages: tf.Tensor) -> tf.Tensor:
        return tf.strings.to_hash_bucket_strong(messages, 1 << _BITS, self.salt)


class HashedRows(tf.Module):
    """Maps `keys[n]` to n + 1, and anything else to 0. Whoever guesses a key can confirm it."""

    def __init__(self, keys: Sequence[str | bytes] | tf.Tensor) -> None:
        super().__init__()
        self._hash = SaltedHash()
        # The first tag is below any hash, so that a search always ends on one.
        tags = np.append(-1, self._hash(tf.convert_to_tensor(keys, tf.string)))
        self._tags, self._rows = tf.constant(np.sort(tags)), tf.constant(np.argsort(tags), tf.int32)

    def lookup(self, keys: tf.Tensor) -> tf.Tensor:
        """`keys` have any shape."""
        asked = self._hash(keys)
        place = flat.rank_in(self._tags, asked) - 1
        return tf.where(tf.gather(self._tags, place) == asked, tf.gather(self._rows, place), 0)


class Vault(tf.Module):
    """Each text is encrypted once, under a random secret, and each of its keys wraps that secret.

    Texts are padded to a power of two of blocks, and nothing shows which keys belong to which text.
    """

    def __init__(self, entries: Mapping[bytes, bytes]) -> None:
        super().__init__()
        self._wrapping, self._stream = (SaltedHash(), SaltedHash()), SaltedHash()
        draw = secrets.SystemRandom()
        keys, texts = (draw.sample(own, len(own)) for own in (list(entries), list(set(entries.values()))))
        own_secrets = np.frombuffer(secrets.token_bytes(16 * len(texts)), np.int64).reshape(-1, 2)
        own_secrets = own_secrets & ((1 << _BITS) - 1)
        numbers = {text: number for number, text in enumerate(texts)}
        wrapped = own_secrets[[numbers[entries[key]] for key in keys]] ^ self._wrap(
            tf.constant(keys, tf.string)
        )
        self._keys, self._secrets = HashedRows(keys), HashedRows(_spelled(own_secrets))
        self._wrapped = tf.constant(np.pad(wrapped, [(1, 0), (0, 0)]))

        sizes = [max(1 << ((len(text) - 1) // _BLOCK).bit_length(), _FEWEST_BLOCKS) for text in texts]
        padded = b"".join(
            text.ljust(size * _BLOCK, _PADDING) for text, size in zip(texts, sizes, strict=True)
        )
        plain = np.pad(np.frombuffer(padded, np.uint8).reshape(-1, _BLOCK), [(0, 0), (0, 1)]).view("<i8")[
            :, 0
        ]
        stream, *_ = self._key_stream(_spelled(own_secrets), tf.constant(sizes, tf.int32))
        self._blocks = tf.constant(plain ^ stream)
        self._starts = tf.constant(np.cumsum([0, 0, *sizes], dtype=np.int32))

    def holds(self, keys: tf.Tensor) -> tf.Tensor:
        """`keys` have any shape."""
        return self._keys.lookup(keys) > 0

    def __call__(self, keys: tf.Tensor) -> tf.Tensor:
        """The text of each of [keys], or nothing. A key that only shares a tag unwraps no secret."""
        secret = _spelled(tf.gather(self._wrapped, self._keys.lookup(keys)) ^ self._wrap(keys))
        start, stop = (tf.gather(self._starts, self._secrets.lookup(secret) + edge) for edge in (0, 1))
        stream, place, owner = self._key_stream(secret, stop - start)
        plain = tf.gather(self._blocks, tf.gather(start, owner) + place) ^ stream
        values = tf.bitwise.right_shift(plain[:, None], 8 * np.arange(_BLOCK)) & 0xFF
        return flat.join(tf.strings.reduce_join(tf.gather(_BYTES, values), 1), owner, tf.size(keys))

    def _wrap(self, keys: tf.Tensor) -> tf.Tensor:
        return tf.stack([half(keys) for half in self._wrapping], 1)

    def _key_stream(self, secret: tf.Tensor, sizes: tf.Tensor) -> tuple[tf.Tensor, ...]:
        """In counter mode: for each block of all texts a hash, its place in its text, and that text."""
        place, owner = flat.ranges(0, sizes)
        return self._stream(tf.gather(secret, owner) + " " + tf.strings.as_string(place)), place, owner


def _spelled(halves: tf.Tensor) -> tf.Tensor:
    return tf.strings.reduce_join(tf.strings.as_string(halves), 1, separator=" ")
