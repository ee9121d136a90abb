"""Writes the SavedModel."""

from collections.abc import Mapping, Sequence
from itertools import starmap
from os import PathLike
from pathlib import Path
from zlib import crc32

import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from reorder_tf.data.tfrecords import write_tfrecords
from reorder_tf.errors import InputError
from reorder_tf.graph.additions import NO_ADDITIONS, Additions, TextPair
from reorder_tf.graph.output.answers import N_BEST_LISTS
from reorder_tf.graph.source.requests import SEARCH_INPUTS
from reorder_tf.graph.translation import TranslationGraph
from reorder_tf.pretrained.encoder import write_encoder_licence
from reorder_tf.pretrained.hub import write_licence
from reorder_tf.runtime.storage import write_json
from reorder_tf.serving.folding import fold_saved_model
from reorder_tf.serving.privacy import without_private_words
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.serving.tuning import tune
from reorder_tf.serving.versions import DESCRIPTION, FORMAT, GRAPH, Description
from reorder_tf.settings import DecodeSettings
from reorder_tf.text.codec import Codec, unusual_letters
from reorder_tf.text.rule_table import with_todays_spans

_WARM_UP_TEXT = "a b 1. c"
# TF Serving's SavedModelConfig, with `session_overrides` (field 1) { `disable_meta_optimizer` (field 3) }.
# Grappler takes seconds over each signature, and makes none faster. tensorflow-serving-api lacks this proto.
_WITHOUT_GRAPPLER = b"\x0a\x02\x18\x01"
_DEFAULT_OUTPUTS = ("translation", "score", "status", "origin", "confidence", "warnings")
_SEARCH_OUTPUTS = (*_DEFAULT_OUTPUTS, *N_BEST_LISTS.values(), "words", "order", "links")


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
    languages: tuple[str, str] = ("", ""),
) -> int:
    """Writes a SavedModel of `members` with these `additions`, tuned on the `dev` pairs.

    Returns how many training pairs stay out of the memory, because they go against the glossary.
    """
    first, codec = next(iter(members.values())), served_codec(members)
    networks = [member.network for member in members.values()]
    # A pretrained encoder is too large for constants, and takes nearly all the time anyway.
    graph = TranslationGraph(
        codec, first.preorderer, networks, additions, is_frozen=not codec.encoder, is_exported=True
    )
    penalty = tune(graph, dev, decoding)
    _save(graph, directory, decoding.beam, penalty)
    description = Description(
        beam=decoding.beam,
        length_penalty=penalty,
        languages=languages,
        letters=unusual_letters(codec),
        checksum=crc32((directory / GRAPH).read_bytes()),
        takes_hints=graph.takes_hints,
        source_rules=with_todays_spans(codec.source.rules),
        space=codec.target.rules.space,
    )
    write_json(directory / DESCRIPTION, {"format": FORMAT, **description.model_dump()})
    if first.codec.encoder:
        write_encoder_licence(first.codec.encoder, directory / "assets.extra" / "encoder")
    if use := codec.translator:
        changes = "fine-tuned, given other pieces, and rounded to 8 bits"
        write_licence(directory / "assets.extra" / "pretrained", use.origin, use.licence_texts, changes)
    _prepare_for_tf_serving(directory / "assets.extra", decoding.beam, penalty)
    return graph.set_aside


def served_codec(members: Mapping[str, TrainedModel]) -> Codec:
    """The codec that all `members` share, without the words that must stay private."""
    (first_name, first), *others = members.items()
    for name, member in others:
        if member.codec != first.codec:
            raise InputError(
                f"{name} and {first_name} have different vocabularies. "
                "Train an ensemble's members on the same data, with the same `vocabulary` and `encoder`."
            )
    return without_private_words(first.codec, first.preorderer)


def _save(graph: TranslationGraph, directory: Path, default_beam: int, default_penalty: float) -> None:
    module = tf.Module()
    module.resources = graph.resources
    module.tables = graph.tables  # `update_export` finds them under this name.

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


def _prepare_for_tf_serving(extras: Path, beam: int, length_penalty: float) -> None:
    """Writes the server's settings for this model, and a warm-up request for each signature."""
    (extras / "saved_model_config.pb").write_bytes(_WITHOUT_GRAPPLER)
    row = {"text": _WARM_UP_TEXT, "beam": beam, "length_penalty": length_penalty, "n_best": 1}
    rows = {"serving_default": {"text": _WARM_UP_TEXT}, "search": row, "search_without_memory": row}
    write_tfrecords(extras / "tf_serving_warmup_requests", list(starmap(_prediction_log, rows.items())))


def _prediction_log(signature: str, row: Mapping[str, object]) -> bytes:
    inputs = {name: tf.make_tensor_proto([value]) for name, value in row.items()}
    request = {"model_spec": {"signature_name": signature}, "inputs": inputs}
    return PredictionLog(predict_log={"request": request}).SerializeToString(deterministic=True)
