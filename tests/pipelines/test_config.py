import pytest

from pipelines.config.reading import read_config
from reorder_tf import InputError


def test_later_layers_win(write):
    file = write("c.yaml", "preset: paper\nseed: 2\nmodel: {embedding: 100}\ndata: {pairs: a.tsv}")
    config = read_config(file, {"data.pairs": "b.tsv"}, ["seed=3"])
    assert (config.model.decoder, config.model.embedding) == ("paper", 100)
    assert (config.data.pairs.name, config.seed) == ("b.tsv", 3)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("train.epoch=3", "Did you mean 'train.epochs'"),
        ("epochs=3", "Did you mean 'train.epochs'"),
        ("modle.variant=ri", "Did you mean 'model.variant'"),
        ("train.epochs=0", "train.epochs: .*greater than or equal to 1"),
        ("model.variant=lr", "'baseline', 'rpl', 'ri' or 'rl'"),
        ("seed", "KEY=VALUE"),
        ("seed=!!python/object/apply:int ['3']", "not valid YAML"),
    ],
)
def test_a_wrong_setting_is_explained(assignment, message):
    with pytest.raises(InputError, match=message):
        read_config(None, {}, [assignment])
