"""Writes the SavedModel."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from zlib import crc32

import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from reorder_tf.data.tfrecords import write_tfrecords
from reorder_tf.errors import InputError
from reorder_tf.graph.additions import NO_ADDITIONS, Additions, TextPair
from reorder_tf.graph.source.requests import SEARCH_INPUTS
from reorder_tf.graph.translation import TranslationGraph
from reorder_tf.pretrained.encoder import write_encoder_licence
from reorder_tf.runtime.storage import write_json
from reorder_tf.serving.folding import fold_saved_model
from reorder_tf.serving.privacy import without_singletons
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.serving.tuning import tune
from reorder_tf.serving.versions import DESCRIPTION, FORMAT, GRAPH
from reorder_tf.settings import DecodeSettings
from reorder_tf.text.alphabet import unusual_letters
from reorder_tf.text.codec import Codec

_WARM_UP_TEXT = "a b 1. c"
_DEFAULT_OUTPUTS = ("translation", "score", "status", "origin", "confidence", "warnings")
_SEARCH_OUTPUTS = (*_DEFAULT_OUTPUTS, "translations", "scores", "words", "order", "links")


def export_model(
    members: Mapping[str, TrainedModel],
    directory: str | PathLike[str],
    *,
    beam: int = DecodeSettings().beam,
    length_penalty: float | None = 1.0,
    dev: Sequence[TextPair] = (),
) -> None:
    """Writes a SavedModel of one model to `directory`, or of several as an ensemble.

    An ensemble reads its first member's order. The names of `members` go in errors. `beam` and
    `length_penalty` are the export's defaults. Pairs of raw `dev` text calibrate `confidence`,
    choose a `length_penalty` that is None, and are not kept.
    """
    write_export(members, Path(directory), DecodeSettings(beam=beam, length_penalty=length_penalty), dev)


def write_export(
    members: Mapping[str, TrainedModel],
    directory: Path,
    decoding: DecodeSettings,
    dev: Sequence[TextPair] = (),
    additions: Additions = NO_ADDITIONS,
    languages: Sequence[str] = ("", ""),
) -> int:
    """Returns how many training pairs stay out of the memory, because they go against the glossary."""
    first, codec = next(iter(members.values())), served_codec(members)
    networks = [member.network for member in members.values()]
    # A pretrained encoder is too large for constants, and takes nearly all the time anyway.
    graph = TranslationGraph(
        codec, first.preorderer, networks, additions, is_frozen=not codec.encoder, is_exported=True
    )
    penalty = tune(graph, dev, decoding)
    decoding = DecodeSettings(beam=decoding.beam, length_penalty=penalty)
    _save(graph, directory, decoding.beam, penalty)
    checksum = crc32((directory / GRAPH).read_bytes())
    described = {"languages": list(languages), "letters": unusual_letters(codec), "checksum": checksum}
    write_json(directory / DESCRIPTION, {"format": FORMAT, **decoding.model_dump(), **described})
    if first.codec.encoder:
        write_encoder_licence(first.codec.encoder, directory / "assets.extra" / "encoder")
    row = {"text": _WARM_UP_TEXT, **decoding.model_dump(), "n_best": 1}
    requests = [_prediction_log("serving_default", {"text": _WARM_UP_TEXT}), _prediction_log("search", row)]
    write_tfrecords(directory / "assets.extra" / "tf_serving_warmup_requests", requests)
    return graph.set_aside


def served_codec(members: Mapping[str, TrainedModel]) -> Codec:
    """The one that all `members` have, less what must stay private."""
    (first_name, first), *others = members.items()
    for name, member in others:
        if member.codec != first.codec:
            raise InputError(
                f"{name} and {first_name} have different vocabularies. "
                "Train an ensemble's members on the same data, with the same `vocabulary` and `encoder`."
            )
    return without_singletons(first.codec, first.preorderer)


def _save(graph: TranslationGraph, directory: Path, default_beam: int, default_penalty: float) -> None:
    module = tf.Module()
    module.resources, module.tables = graph.resources, graph.tables

    def serving_default(text: tf.Tensor) -> dict[str, tf.Tensor]:
        answers = graph.best(text, default_beam, default_penalty, explain=False)
        return {name: answers[name] for name in _DEFAULT_OUTPUTS}

    def searching(remember: bool) -> tf.types.experimental.PolymorphicFunction:
        def search(
            text: tf.Tensor, beam: tf.Tensor, length_penalty: tf.Tensor, n_best: tf.Tensor
        ) -> dict[str, tf.Tensor]:
            answers = graph.search(text, beam, length_penalty, n_best, remember)
            return {name: answers[name] for name in _SEARCH_OUTPUTS}

        return tf.function(search, input_signature=SEARCH_INPUTS, autograph=False)

    signatures = {
        "serving_default": tf.function(serving_default, input_signature=SEARCH_INPUTS[:1], autograph=False),
        "search": searching(remember=True),
        "search_without_memory": searching(remember=False),
    }
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(module, str(directory), signatures, options)
    if graph.is_frozen:
        fold_saved_model(directory)


def _prediction_log(signature: str, row: Mapping[str, object]) -> bytes:
    inputs = {name: tf.make_tensor_proto([value]) for name, value in row.items()}
    request = {"model_spec": {"signature_name": signature}, "inputs": inputs}
    return PredictionLog(predict_log={"request": request}).SerializeToString(deterministic=True)
