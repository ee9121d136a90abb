import pytest

from reorder_tf.runtime.deadline import Deadline
from reorder_tf.settings import TrainSettings
from reorder_tf.training.schedule import Position

PLANNED = TrainSettings(learning_rate=1, warmup_steps=10)
PATIENT = TrainSettings(learning_rate=1, warmup_steps=10, patience=4)


def after(scores, settings):
    position = Position(step=100)
    return position, [position.close_epoch({"chrf": score}, settings) for score in scores]


def test_the_planned_rate_rises_holds_and_falls_to_nothing():
    rates = [
        Position(step=step).rates(PLANNED, done).learning
        for step, done in ((4, 0), (30, 0.3), (65, 0.65), (99, 1))
    ]
    assert rates == pytest.approx([0.5, 1, 0.5, 0])


def test_a_planned_run_goes_to_its_end_and_keeps_its_last_epoch_unless_that_is_far_worse():
    position, kept = after([30, 29, 29, 29, 29, 10], PLANNED)
    assert kept == [True] * 5 + [False]
    assert (position.finished(PLANNED, 7), position.finished(PLANNED, 6)) == (False, True)


@pytest.mark.parametrize(
    ("scores", "rate", "finished"),
    [
        ([30, 29], 1, False),
        ([30, 29, 29], 0.5, False),
        ([30, 29, 29, 31, 29], 0.5, False),
        ([30, 29, 29, 29, 29], 0.25, True),
        ([1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0], 1 / 16, True),
    ],
)
def test_with_patience_the_rate_halves_at_every_second_stall(scores, rate, finished):
    position, kept = after(scores, PATIENT)
    assert (position.rates(PATIENT, 0.9).learning, position.finished(PATIENT, 60)) == (rate, finished)
    assert not kept[-1]


def test_a_time_limit_ends_the_run_and_the_forecast():
    position = Position(seconds=10)
    position.allow(5, 200)
    assert position.time_spent(110) == 0.5
    for position.seconds in (70, 100, 130):
        position.close_epoch({"chrf": 1}, PLANNED)
    assert (position.seconds_left(5), position.seconds_left(50)) == (60, 80)
    assert not position.finished(PLANNED, 50)
    assert not position.is_cut_short(50)
    position.seconds = 210
    assert position.finished(PLANNED, 50)
    assert (position.is_cut_short(50), position.is_cut_short(3)) == (True, False)


@pytest.mark.parametrize(
    ("limit", "allowed", "window"), [(5, 280, (10, 210)), (5, 50, (10, 150)), (9, 500, (100, 600))]
)
def test_a_killed_run_keeps_its_end_and_another_limit_gives_a_new_one(limit, allowed, window):
    position = Position(seconds=100, limit=5, window=(10, 210))
    position.allow(limit, allowed)
    assert position.window == window


def test_the_allowance_leaves_time_for_the_export_and_the_other_members(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 160)
    assert Deadline(10, 100, 2, 60_000).allowance(10) == (600 - 60 - 40) / 2
    assert Deadline(10, 100, 1, 60_000, is_pretrained=True).allowance(10) == 600 - 60 - 180
    assert Deadline(1, 0).allowance(10) == 6


def test_chrf_chooses_the_epoch_whatever_bleu_says():
    position = Position(step=100)
    epochs = [{"bleu": 1, "chrf": 30}, {"bleu": 8, "chrf": 20}, {"bleu": 0, "chrf": 31}]
    assert [position.close_epoch(figures, PATIENT) for figures in epochs] == [True, False, True]
