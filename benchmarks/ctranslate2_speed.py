"""Races an export of a fine-tuned T5 against CTranslate2 with the same weights and beam, in requests of 64.

The peer is given ids and returns ids, while the export reads raw text and checks what it writes.
It needs ctranslate2, which this project does not. Run it under `taskset -c 0`.
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ctranslate2
import keras
import numpy as np

from pipelines.store.finished_run import FinishedRun
from reorder_tf import Translator
from reorder_tf.formats.lines import read_lines
from reorder_tf.layers.transformer import Attention, Linear, Stack
from reorder_tf.models.transformer import DECODER, EMBEDDING, ENCODER
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import COPY_SPACED, END, START, UNKNOWN

_BEAM, _REQUEST = 5, 64


def fill_stack(spec: Any, stack: Stack, table: np.ndarray) -> None:
    def fuse(into: Any, *parts: Linear) -> None:
        into.weight = np.concatenate([part.weight.numpy().T for part in parts])

    def fill(into: Any, layer: Attention, norm: Any, *groups: list[Linear]) -> None:
        into.queries_scale, into.layer_norm.gamma = 1.0, norm.weight.numpy()
        for linear, parts in zip(into.linear, [*groups, [layer.result]], strict=True):
            fuse(linear, *parts)

    embeddings = spec.embeddings if stack.is_decoder else spec.embeddings[0]
    embeddings.weight = table * np.float32(stack.sizes.input_scale * stack.sizes.width**0.5)
    spec.scale_embeddings, spec.layer_norm.gamma = False, stack.last_norm.weight.numpy()
    for layer, block in zip(spec.layer, stack.blocks, strict=True):
        inner = block.attention
        fill(layer.self_attention, inner, block.attention_norm, [inner.query, inner.key, inner.value])
        layer.self_attention.relative_attention_bias = stack.distances.numpy()
        layer.self_attention.relative_attention_max_distance = np.int32(stack.sizes.farthest)
        if stack.is_decoder:
            outer = block.source_attention
            fill(layer.attention, outer, block.source_norm, [outer.query], [outer.key, outer.value])
        fuse(layer.ffn.linear_0, block.widen)
        fuse(layer.ffn.linear_1, block.narrow)
        layer.ffn.layer_norm.gamma = block.feed_forward_norm.weight.numpy()


def convert(network: keras.Model, folder: str) -> list[str]:
    """Names each piece by its id. Returns the names of the prompt's vectors, which become pieces too."""
    encoder = next(layer for layer in network.get_layer(ENCODER).layers if isinstance(layer, Stack))
    decoder, embedding = network.get_layer(DECODER), network.get_layer(EMBEDDING)
    layers = len(encoder.blocks), len(decoder.blocks)
    spec = ctranslate2.specs.TransformerSpec.from_config(
        layers, encoder.sizes.heads, pre_norm=True, relative_attention_bias=True, rms_norm=True
    )
    table = np.concatenate([embedding.new.numpy(), embedding.old.numpy()], 1).T
    fill_stack(spec.encoder, encoder, np.concatenate([table, encoder.prompt.numpy()]))
    fill_stack(spec.decoder, decoder, table)
    spec.decoder.projection.weight = table * np.float32(embedding.logit_scale)
    names = list(map(str, range(len(table) + encoder.prompt_size)))
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names[: len(table)])
    spec.config.bos_token = spec.config.decoder_start_token = str(START)
    spec.config.eos_token, spec.config.unk_token = str(END), str(UNKNOWN)
    spec.validate()
    spec.optimize()
    spec.save(folder)
    return names[len(table) :]


def pieces_of(line: str, codec: Codec) -> list[str]:
    ids: list[int] = []
    for before, word in pairwise(["", *codec.source.words(line)]):
        ids += [COPY_SPACED] if codec.source.is_copied(word) else codec.source_pieces(word, before)
    return list(map(str, [*ids, END]))


def cpu_seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    began = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - began, result


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    for name in "workdir", "model", "text":
        parser.add_argument(name, type=Path)
    parser.add_argument("--sentences", type=int, default=256)
    given = parser.parse_args()
    start_tensorflow()
    trained, ours = TrainedModel.load(FinishedRun(given.workdir).models[0].path), Translator.load(given.model)
    with TemporaryDirectory() as folder:
        prompt = convert(trained.network, folder)
        peers = {
            kind: ctranslate2.Translator(folder, compute_type=kind, intra_threads=1)
            for kind in ("float32", "int8")
        }
    sentences = [sentence for line in read_lines(given.text) for sentence in ours.sentences(line)]
    lines, surfaces = sentences[: given.sentences], trained.codec.target_subwords.surfaces
    seconds, same = dict.fromkeys(["reorder-tf", *peers], 0.0), 0
    ours.translate(lines[:4], memory=False)
    for start in range(0, len(lines), _REQUEST):
        request = lines[start : start + _REQUEST]
        spent, translations = cpu_seconds(ours.translate, request, beam=_BEAM, memory=False)
        seconds["reorder-tf"] += spent
        ids = [prompt + pieces_of(line, trained.codec) for line in request]
        for kind, peer in peers.items():
            spent, results = cpu_seconds(peer.translate_batch, ids, beam_size=_BEAM)
            seconds[kind] += spent
        theirs = ("".join(surfaces[int(piece)] for piece in result.hypotheses[0]) for result in results)
        same += sum(one.strip() == other for one, other in zip(theirs, translations, strict=True))
    for name, spent in seconds.items():
        print(f"{name}: {len(lines) / spent:.1f} sentences a CPU second")
    print(f"Of float32's speed: {seconds['float32'] / seconds['reorder-tf']:.2f}")
    print(f"The same text as int8's, which cannot write placeholders: {same} of {len(lines)}")


if __name__ == "__main__":
    main()
