import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.data.records import AUGMENTED_FORM, HINTED_FORM, NEGATED_FORM, serialize
from reorder_tf.data.tfrecords import write_tfrecords
from reorder_tf.training import read_records


def test_a_record_becomes_a_batch(tmp_path):
    features = {"source": [300, 8, 3], "target": [9, 3], "orders": [1, 0, 2], "link_sources": [1]}
    record = serialize({**features, "link_targets": [0]}, 0.5)
    assert tf.train.Example.FromString(record).features.feature["source"].int64_list.value == [300, 8, 3]
    write_tfrecords(tmp_path / "0.tfrecord", [record])
    (batch,) = read_records(tmp_path).as_numpy_iterator()
    assert tf.nest.map_structure(np.ndarray.tolist, batch) == (
        {"source": [[300, 8, 3]], "order": [[1, 0, 2]], "previous": [[2, 9]]},
        {"logits": [[9, 3]], "attention": [[[0, 1, 0], [0, 0, 0]]]},
        [[0.5]],
    )


def test_each_pair_comes_once_and_draws_one_of_its_orders(tmp_path):
    rest = {"target": [9, 3], "orders": [0, 1, 2, 1, 0, 2], "link_sources": [], "link_targets": []}
    write_tfrecords(
        tmp_path / "0.tfrecord", [serialize({"source": [n, 8, 3], **rest}, 1) for n in range(9, 59)]
    )
    batches = [inputs for inputs, _, _ in read_records(tmp_path, 16).as_numpy_iterator()]
    assert sorted(row[0] for inputs in batches for row in inputs["source"]) == list(range(9, 59))
    assert {tuple(row) for inputs in batches for row in inputs["order"]} == {(0, 1, 2), (1, 0, 2)}
    assert max(len(inputs["source"]) for inputs in batches) == 8


@pytest.mark.parametrize(
    ("form", "least", "most"), [(AUGMENTED_FORM, 10, 40), (HINTED_FORM, 20, 55), (NEGATED_FORM, 40, 80)]
)
def test_each_pass_draws_anew_which_pairs_come_in_another_form(tmp_path, form, least, most):
    rest = {"orders": [0, 1], "link_sources": [], "link_targets": []}
    forms = ([{"source": [n, 3], "target": [piece, 3], **rest} for piece in (9, 4)] for n in range(9, 209))
    write_tfrecords(tmp_path / "0.tfrecord", [serialize(plain, 1, {form: other}) for plain, other in forms])
    drawn = []
    for seed in (0, 1):
        ((inputs, labels, _),) = read_records(tmp_path, 1000, seed, hints=True).as_numpy_iterator()
        drawn.append(set(inputs["source"][labels["logits"][:, 0] == 4, 0]))
    assert all(least < len(pairs) < most for pairs in drawn)
    assert drawn[0] != drawn[1]
    ((_, labels, _),) = read_records(tmp_path, 1000).as_numpy_iterator()
    assert (4 in labels["logits"]) == (form != HINTED_FORM), "A hint must be asked for."


def test_passes_take_every_real_pair_and_share_out_the_synthetic_ones(tmp_path):
    rest = {"target": [9, 3], "orders": [0, 1], "link_sources": [], "link_targets": []}
    real, synthetic = range(10, 30), range(100, 200)
    for name, pieces in ("0", real), ("synthetic-0-0", synthetic):
        write_tfrecords(
            tmp_path / f"{name}.tfrecord", [serialize({"source": [n, 3], **rest}, 1) for n in pieces]
        )
    taken = []
    for seed in range(100_003, 100_007):
        ((inputs, _, _),) = read_records(tmp_path, 1000, seed, synthetic_share=0.25).as_numpy_iterator()
        pieces = sorted(inputs["source"][:, 0])
        assert pieces[:20] == list(real)
        assert 23 <= len(pieces[20:]) <= 27
        taken += pieces[20:]
    assert sorted(taken) == list(synthetic)


def test_a_pass_takes_every_pair_of_full_weight_and_draws_the_light_ones(tmp_path):
    rest = {"target": [9, 3], "orders": [0, 1], "link_sources": [], "link_targets": []}
    records = [serialize({"source": [n, 3], **rest}, 1 if n < 30 else 0.5) for n in range(10, 230)]
    write_tfrecords(tmp_path / "0.tfrecord", records)
    drawn = []
    for seed in 0, 1:
        ((inputs, _, _),) = read_records(tmp_path, 1000, seed, light_share=0.25).as_numpy_iterator()
        pieces = sorted(inputs["source"][:, 0])
        assert pieces[:20] == list(range(10, 30)) and 30 < len(pieces[20:]) < 70
        drawn.append(pieces)
    assert drawn[0] != drawn[1]
