"""Writes the SavedModel."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import tensorflow as tf

from reorder_tf.errors import InputError
from reorder_tf.evaluation.calibration import calibrated, sentence_chrf
from reorder_tf.graph.doubt import PRIOR
from reorder_tf.graph.requests import SEARCH_INPUTS
from reorder_tf.graph.translation import TranslationGraph
from reorder_tf.models.trained import TrainedModel
from reorder_tf.sampling import spread_sample
from reorder_tf.serving.additions import NO_ADDITIONS, Additions, TextPair
from reorder_tf.serving.versions import DESCRIPTION, FORMAT
from reorder_tf.settings import DecodeSettings
from reorder_tf.storage import write_json
from reorder_tf.tfrecords import field, map_field, write_tfrecords

_WARM_UP_TEXT = "a b 1. c"
_DEFAULT_OUTPUTS = ("translation", "score", "status", "origin", "confidence", "warnings")
_SEARCH_OUTPUTS = (*_DEFAULT_OUTPUTS, "translations", "scores", "words", "order", "links")
_CALIBRATION_PAIRS = 1000


def export_model(
    members: Mapping[str, TrainedModel],
    directory: str | PathLike[str],
    *,
    beam: int = DecodeSettings().beam,
    length_penalty: float = DecodeSettings().length_penalty,
    dev: Sequence[TextPair] = (),
) -> None:
    """Writes a SavedModel of one model to `directory`, or of several as an ensemble.

    An ensemble reads its first member's order. The names of `members` go in errors. `beam` and
    `length_penalty` are the export's defaults. Pairs of raw `dev` text calibrate `confidence`,
    and are not kept.
    """
    write_export(members, Path(directory), DecodeSettings(beam=beam, length_penalty=length_penalty), dev)


def write_export(
    members: Mapping[str, TrainedModel],
    directory: Path,
    decoding: DecodeSettings,
    dev: Sequence[TextPair] = (),
    additions: Additions = NO_ADDITIONS,
    languages: Sequence[str] = ("", ""),
) -> None:
    (first_name, first), *others = members.items()
    for name, member in others:
        if member.codec != first.codec:
            raise InputError(
                f"{name} and {first_name} have different vocabularies. "
                "Train an ensemble's members on the same data, with the same `vocabulary`."
            )
    networks = [member.network for member in members.values()]
    graph = TranslationGraph(first.codec, first.preorderer, networks, additions)
    if dev:
        _calibrate(graph, spread_sample(dev, len(dev), _CALIBRATION_PAIRS), decoding)
    _save(graph, directory, decoding)
    write_json(
        directory / DESCRIPTION, {"format": FORMAT, **decoding.model_dump(), "languages": list(languages)}
    )
    row = {"text": _WARM_UP_TEXT, **decoding.model_dump(), "n_best": 1}
    requests = [_prediction_log("serving_default", {"text": _WARM_UP_TEXT}), _prediction_log("search", row)]
    write_tfrecords(directory / "assets.extra" / "tf_serving_warmup_requests", requests)


def _calibrate(graph: TranslationGraph, dev: Sequence[TextPair], decoding: DecodeSettings) -> None:
    sources, references = zip(*dev, strict=True)
    answers = graph.best(tf.constant(sources), decoding.beam, decoding.length_penalty)
    chrf = sentence_chrf([text.decode() for text in answers["translation"].numpy()], references)
    evidence = answers["evidence"].numpy()
    by_network = (answers["origin"].numpy() == b"network") & np.any(evidence != 0, axis=1)
    graph.calibration.assign(calibrated(evidence[by_network], chrf[by_network], PRIOR))


def _save(graph: TranslationGraph, directory: Path, decoding: DecodeSettings) -> None:
    module = tf.Module()
    module.resources = graph.resources

    def serving_default(text: tf.Tensor) -> dict[str, tf.Tensor]:
        answers = graph.best(text, decoding.beam, decoding.length_penalty)
        return {name: answers[name] for name in _DEFAULT_OUTPUTS}

    def searching(remember: bool) -> tf.types.experimental.PolymorphicFunction:
        def search(
            text: tf.Tensor, beam: tf.Tensor, length_penalty: tf.Tensor, n_best: tf.Tensor
        ) -> dict[str, tf.Tensor]:
            answers = graph.search(text, beam, length_penalty, n_best, tf.constant(remember))
            return {name: answers[name] for name in _SEARCH_OUTPUTS}

        return tf.function(search, input_signature=SEARCH_INPUTS, autograph=False)

    signatures = {
        "serving_default": tf.function(serving_default, input_signature=SEARCH_INPUTS[:1], autograph=False),
        "search": searching(remember=True),
        "search_without_memory": searching(remember=False),
    }
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(module, str(directory), signatures, options)


def _prediction_log(signature: str, row: Mapping[str, object]) -> bytes:
    """TF Serving's PredictionLog{predict_log{request{model_spec{signature_name}, inputs}}}."""
    inputs = {name: tf.make_tensor_proto([value]).SerializeToString() for name, value in row.items()}
    return field(6, field(1, field(1, field(3, signature.encode())) + map_field(2, inputs)))
