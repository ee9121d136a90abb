"""Writes the SavedModel."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import tensorflow as tf

from reorder_tf.errors import InputError
from reorder_tf.serving.graph import SEARCH_INPUTS, TranslationGraph
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.serving.versions import DESCRIPTION, FORMAT
from reorder_tf.settings import DecodeSettings
from reorder_tf.storage import write_json
from reorder_tf.tfrecords import field, map_field, write_tfrecords

_WARM_UP_TEXT = "a b 1. c"


def export_model(
    members: Mapping[str, TrainedModel],
    directory: str | PathLike[str],
    *,
    beam: int = DecodeSettings().beam,
    length_penalty: float = DecodeSettings().length_penalty,
) -> None:
    """Exports one model, or several as an ensemble that reads the first one's order. Names go in errors."""
    decoding = DecodeSettings(beam=beam, length_penalty=length_penalty)
    (first_name, first), *others = members.items()
    for name, member in others:
        if member.codec != first.codec:
            raise InputError(
                f"{name} and {first_name} have different vocabularies. "
                "Train an ensemble's members on the same data, with the same `vocabulary`."
            )
    graph = TranslationGraph(first.codec, first.preorderer, [member.network for member in members.values()])
    module = tf.Module()
    module.resources = graph.resources

    @tf.function(input_signature=SEARCH_INPUTS[:1])
    def serving_default(text: tf.Tensor) -> dict[str, tf.Tensor]:
        return graph.best(text, beam, float(length_penalty))

    @tf.function(input_signature=SEARCH_INPUTS)
    def search(
        text: tf.Tensor, beam: tf.Tensor, length_penalty: tf.Tensor, n_best: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        return graph.search(text, beam, length_penalty, n_best)

    signatures = {"serving_default": serving_default, "search": search}
    tf.saved_model.save(
        module, str(directory), signatures, tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    )
    write_json(Path(directory) / DESCRIPTION, {"format": FORMAT, **decoding.model_dump()})
    row = {"text": _WARM_UP_TEXT, "beam": beam, "length_penalty": float(length_penalty), "n_best": 1}
    requests = [_prediction_log("serving_default", {"text": _WARM_UP_TEXT}), _prediction_log("search", row)]
    write_tfrecords(Path(directory) / "assets.extra" / "tf_serving_warmup_requests", requests)


def _prediction_log(signature: str, row: Mapping[str, object]) -> bytes:
    """TF Serving's PredictionLog{predict_log{request{model_spec{signature_name}, inputs}}}."""
    inputs = {name: tf.make_tensor_proto([value]).SerializeToString() for name, value in row.items()}
    return field(6, field(1, field(1, field(3, signature.encode())) + map_field(2, inputs)))
