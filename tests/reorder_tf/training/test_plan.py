import pytest

from reorder_tf.settings import TrainSettings
from reorder_tf.training.schedule import TrainingData, plan_training


def plan(pairs, length=10, is_fine_tuning=False, synthetic=0, **settings):
    data = TrainingData(None, None, pairs, length * (pairs + synthetic), is_fine_tuning, synthetic)
    return plan_training(TrainSettings(**settings), data)


def test_a_larger_corpus_gets_fewer_epochs_and_longer_sentences_get_more():
    assert plan(50_000).epochs < plan(5000).epochs < plan(5000, length=40).epochs


def test_a_batch_is_twice_the_root_of_an_epochs_pieces_within_bounds():
    assert [plan(pairs).batch_tokens for pairs in (10, 4000, 100_000, 10**6)] == [128, 400, 2000, 4096]


def test_an_epoch_takes_at_most_two_made_up_pairs_for_a_real_one():
    assert plan(3000, synthetic=6000).batch_tokens == plan(3000, synthetic=30_000).batch_tokens == 600
    assert plan(3000, synthetic=30_000).epochs == plan(3000).epochs


def test_weight_decay_falls_with_the_corpus():
    decays = [plan(pairs).weight_decay for pairs in (4000, 12_000, 18_000, 24_000, 100_000)]
    assert decays == pytest.approx([0.4, 0.4, 0.25, 0.1, 0.1])
    assert plan(4000, synthetic=14_000).weight_decay == pytest.approx(0.25)


def test_more_effort_spreads_the_weight_decay_over_the_longer_training():
    decays = [plan(4000, effort=effort).weight_decay for effort in (0.5, 2, 10)]
    assert decays == pytest.approx([0.4, 0.2, 0.1])


def test_weight_decay_stays_weak_off_the_plan():
    assert plan(4000, is_fine_tuning=True).weight_decay == plan(4000, patience=4).weight_decay == 0.1


def test_the_user_has_the_last_word():
    given = {"epochs": 3, "batch_tokens": 16, "weight_decay": 0}
    assert plan(4000, **given)._asdict() == given


def test_an_epoch_takes_two_light_pairs_for_a_full_one_or_else_a_third_of_them():
    def data(light):
        return TrainingData(None, None, 3000 + light, 10 * (3000 + light), light_pairs=light)

    assert [data(light).epoch_pairs for light in (1000, 12_000, 30_000)] == [4000, 9000, 13_000]
    assert plan_training(TrainSettings(), data(30_000)).epochs == plan(3000).epochs
