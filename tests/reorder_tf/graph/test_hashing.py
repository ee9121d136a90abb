import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.graph.ops.hashing import EncryptedTable, HashedRows, salted_hash


def test_the_hash_is_siphash_2_4():
    """The test vector of its paper."""
    salt, message = tf.constant(bytes(range(5))), tf.constant(bytes(range(5, 15)))
    assert salted_hash(salt, message).numpy() == 0xA129CA6149BE45E5 % 2**62


@pytest.mark.parametrize(("keys", "rows"), [(["b", "a"], [[2, 1], [0, 0]]), ([], [[0, 0], [0, 0]])])
def test_rows_are_found_by_their_keys(keys, rows):
    assert HashedRows.of(keys).lookup(tf.constant([["a", "b"], ["", "c"]])).numpy().tolist() == rows


def test_each_key_opens_its_text_and_no_other_key_opens_any():
    entries = {str(size).encode(): ("\0é" * size).encode()[:size] for size in range(300)} | {b"again": b"\0"}
    opened = EncryptedTable.of(entries.items()).lookup(tf.constant([*entries, b"", b"300"]))
    assert opened.numpy().tolist() == [*entries.values(), b"", b""]


def test_no_key_stream_comes_twice_and_lengths_are_padded():
    entries = {b"one": b"a" * 50, b"other": b"a", b"long": b"a" * 57}
    first, second = (EncryptedTable.of(entries.items()).blocks.numpy() for _ in range(2))
    assert len(first) == 8 + 8 + 16
    assert len(np.unique([first, second])) == 2 * len(first)


def test_a_text_is_stored_once_across_batches_and_the_rows_keep_no_order(monkeypatch):
    monkeypatch.setattr("reorder_tf.graph.ops.hashing._BATCH", 7)
    entries = {b"%d" % number: b"%d" % (number % 30) for number in range(100)}
    table, keys = EncryptedTable.of(entries.items()), tf.constant(list(entries))
    assert table.lookup(keys).numpy().tolist() == list(entries.values())
    assert len(table.blocks) == 30 * 8
    assert table.key_rows.rows.numpy().tolist() == table.key_rows.hashes.numpy().argsort().tolist()
    assert table.key_rows.lookup(keys).numpy().tolist() != list(range(1, 101))
