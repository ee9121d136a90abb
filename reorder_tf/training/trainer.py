"""The training loop."""

import math
import time
from collections.abc import Callable
from itertools import starmap
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from tqdm import tqdm

from reorder_tf.errors import InputError
from reorder_tf.models.network import takes_hints
from reorder_tf.runtime.deadline import Deadline
from reorder_tf.runtime.progress import progress, say
from reorder_tf.settings import TrainSettings
from reorder_tf.text.subwords import PAD
from reorder_tf.training.board import Board
from reorder_tf.training.callbacks import DevScores
from reorder_tf.training.checkpoint import restore_checkpoint, save_checkpoint
from reorder_tf.training.distribution import mean_over_workers
from reorder_tf.training.input import Batch, read_records
from reorder_tf.training.schedule import Position, TrainingData, plan_training
from reorder_tf.training.step import Stepper

CHECKPOINT_STEPS = 200
_LOG_STEPS = 50


class Trainer:
    """Trains to the end of its schedule, and carries on from `checkpoint` if that exists."""

    def __init__(
        self,
        build: Callable[[], keras.Model],
        data: TrainingData,
        dev: DevScores,
        settings: TrainSettings,
        seed: int,
        strategy: tf.distribute.Strategy,
        checkpoint: Path,
        board: Board,
        deadline: Deadline | None = None,
    ) -> None:
        keras.utils.set_random_seed(seed)
        self._data, self._dev, self._settings, self._seed = data, dev, settings, seed
        self._strategy, self._checkpoint, self._board = strategy, checkpoint, board
        self.plan = plan_training(settings, data)
        self._stepper = Stepper(build, settings, strategy, self.plan.weight_decay)
        self._best: list[np.ndarray] = []
        self.position = Position()
        if checkpoint.exists():
            self.position, self._best = restore_checkpoint(checkpoint, self._stepper.state)
            say(f"Resuming after {self.position.epoch} epochs and {self.position.step} steps.")
        self._deadline = deadline
        if not deadline or deadline.minutes != self.position.limit:
            self.position.limit = None
        if mean_over_workers(strategy, self.position.step) != self.position.step:
            raise InputError(f"The workers' checkpoints differ. Copy the newest {checkpoint} to all of them.")
        dev.set_model(self._stepper.average)
        self._example = next(
            iter(read_records(data.records, batch_tokens=1, seed=0, vector_width=data.codec.vector_width))
        )

    def run(self) -> keras.Model:
        """Returns the averaged weights of the epoch that the schedule keeps."""
        if self._data.codec.translator and not self._best:
            self._score_untuned()
        while not self.position.finished(self._settings, self.plan.epochs):
            self._clock = time.monotonic()
            figures = self._train_epoch()
            figures |= self._check_dev()
            self._count_time()
            if self.position.close_epoch(figures, self._settings):
                self._best = self._stepper.average.get_weights()
            self._save()
            self._report(figures)
        self._stepper.average.set_weights(self._best)
        return self._stepper.average

    def _score_untuned(self) -> None:
        """The pretrained weights are kept unless an epoch does better."""
        scores = self._check_dev()
        self.position.untuned_chrf, self._best = scores["chrf"], self._stepper.average.get_weights()
        say(f"Before training: dev BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f}")

    def _train_epoch(self) -> dict[str, float]:
        position, data = self.position, self._data
        seed = self._seed * 100_003 + position.epoch
        batches = read_records(
            data.records,
            self.plan.batch_tokens,
            seed,
            synthetic_share=data.synthetic_share,
            light_share=data.light_share,
            hints=takes_hints(self._stepper.average),
            vector_width=data.codec.vector_width,
        )
        began = time.monotonic()
        seen: list[tuple[float, float, int]] = []
        read = 0
        with progress(None, f"Epoch {position.epoch + 1}", "pairs", data.epoch_pairs) as bar:
            for number, batch in enumerate(starmap(Batch, batches)):
                done = (position.epoch + read / data.epoch_pairs) / self.plan.epochs
                read += len(batch.weights)
                bar.update(len(batch.weights))
                if number < position.batch:
                    continue
                spent = position.time_spent(self._count_time())
                if spent >= 1 and seen:
                    break
                rates = position.rates(self._settings, max(done, spent))
                translation, alignment = self._stepper(batch, rates)
                if self._deadline:
                    self._set_window(self._deadline)
                self._check_finite(translation + alignment)
                seen.append((translation, alignment, int(np.count_nonzero(batch.labels["logits"]))))
                position.step, position.batch = position.step + 1, number + 1
                if position.step % _LOG_STEPS == 0:
                    translation, alignment, _ = np.mean(seen[-_LOG_STEPS:], axis=0)
                    parts = {
                        "translation_loss": translation,
                        "alignment_loss": alignment,
                        "learning_rate": rates.learning,
                    }
                    self._board.scalars(
                        "train", {"loss": translation + rates.guidance * alignment, **parts}, position.step
                    )
                if position.step % CHECKPOINT_STEPS == 0:
                    self._save()
        speed = {"tokens_per_second": sum(pieces for *_, pieces in seen) / (time.monotonic() - began)}
        self._board.scalars("train", speed, position.step)
        return speed

    def _check_dev(self) -> dict[str, float]:
        dev, step = self._dev, self.position.step
        scores = {
            name: mean_over_workers(self._strategy, score) for name, score in dev.quick_scores().items()
        }
        self._board.scalars("dev", scores, step)
        self._board.samples(zip(dev.sources, dev.translations, dev.references, strict=True), step)
        inputs, labels, _ = self._example
        codec = self._data.codec
        self._board.attention(
            [codec.source_subwords.surfaces[piece] for piece in inputs["source"][0].numpy() if piece != PAD],
            [codec.target_subwords.surfaces[piece] for piece in labels["logits"][0].numpy() if piece != PAD],
            self._stepper.average(inputs)["attention"][0].numpy(),
            labels["attention"][0].numpy(),
            step,
        )
        self._board.flush()
        return scores

    def _check_finite(self, value: float) -> None:
        if not math.isfinite(value):
            raise InputError(
                f"The loss became NaN at step {self.position.step + 1}. Lower train.learning_rate."
                + (
                    f" The last good checkpoint is kept: {self._checkpoint}"
                    if self._checkpoint.exists()
                    else ""
                )
            )

    def _set_window(self, deadline: Deadline) -> None:
        """Once, after the first step, which has traced the graph."""
        allowance = deadline.allowance(time.monotonic() - self._clock)
        self._count_time()
        self.position.allow(deadline.minutes, mean_over_workers(self._strategy, allowance))
        self._deadline = None

    def _count_time(self) -> float:
        now, position = time.monotonic(), self.position
        position.seconds, self._clock = position.seconds + now - self._clock, now
        if position.limit:  # Workers must stop at the same step.
            position.seconds = mean_over_workers(self._strategy, position.seconds)
        return position.seconds

    def _save(self) -> None:
        self._check_finite(sum(float(tf.reduce_sum(weight)) for weight in self._stepper.network.weights))
        self._count_time()
        save_checkpoint(self._checkpoint, self.position, self._stepper.state, self._best)

    def _report(self, figures: dict[str, float]) -> None:
        position, settings = self.position, self._settings
        left = tqdm.format_interval(position.seconds_left(self.plan.epochs))
        ahead = f"{'at most' if settings.patience else 'about'} {left} left"
        planned = f"at most {self.plan.epochs}" if position.limit else self.plan.epochs
        say(
            f"Epoch {position.epoch} of {planned}: dev BLEU {figures['bleu']:.1f}, "
            f"chrF {figures['chrf']:.1f} (best {position.best_chrf:.1f}), "
            f"{figures['tokens_per_second']:,.0f} tokens/s, "
            + ("done" if position.finished(settings, self.plan.epochs) else ahead)
        )
