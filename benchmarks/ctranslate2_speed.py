"""Races an export against CTranslate2, with the same beam and in requests of 64.

Against a fine-tuned T5, the peer has the same weights. It cannot run a GRU, so against one it has a small
random Transformer, gets its batches sorted by length, and writes as many pieces as the export did.
The peer is given ids and returns ids, while the export reads raw text and checks what it writes.
It needs ctranslate2, which this project does not. Run it under `taskset -c 0`.
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

import ctranslate2
import keras
import numpy as np

from pipelines.store.finished_run import FinishedRun
from reorder_tf import Translator
from reorder_tf.formats.lines import read_lines
from reorder_tf.layers.transformer import Attention, Linear, Stack
from reorder_tf.models.network import ENCODER
from reorder_tf.models.transformer import DECODER, EMBEDDING
from reorder_tf.runtime.sampling import batched
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import COPY_SPACED, END, START, UNKNOWN

_BEAM, _REQUEST = 5, 64
_WIDTH, _PIECES = 256, 1500
Batch = list[list[str]]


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
    """Returns the names of the prompt's vectors, which become pieces too."""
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
    return save(spec, len(table) + encoder.prompt_size, len(table), folder)[len(table) :]


def write_random(folder: str) -> None:
    """A Transformer of 2 + 2 layers, about as large as the default network."""
    spec, draw = ctranslate2.specs.TransformerSpec.from_config(2, 4), np.random.default_rng(0)

    def fill(linear: Any, rows: int, columns: int = _WIDTH) -> None:
        linear.weight = draw.normal(0, columns**-0.5, (rows, columns)).astype(np.float32)

    norms = [spec.encoder.layer_norm, spec.decoder.layer_norm]
    for table in spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection:
        fill(table, _PIECES)
    for layer in (*spec.encoder.layer, *spec.decoder.layer):
        attentions = [(layer.self_attention, [3, 1])]
        attentions += [(layer.attention, [1, 2, 1])] if hasattr(layer, "attention") else []
        for attention, fused in attentions:
            for linear, parts in zip(attention.linear, fused, strict=True):
                fill(linear, parts * _WIDTH)
        fill(layer.ffn.linear_0, 4 * _WIDTH)
        fill(layer.ffn.linear_1, _WIDTH, 4 * _WIDTH)
        norms += [layer.ffn.layer_norm, *(attention.layer_norm for attention, _ in attentions)]
    for norm in norms:
        norm.gamma, norm.beta = np.ones(_WIDTH, np.float32), np.zeros(_WIDTH, np.float32)
    save(spec, _PIECES, _PIECES, folder)


def save(spec: Any, source_pieces: int, target_pieces: int, folder: str) -> list[str]:
    """Names each piece by its id, and returns the source's names."""
    names = list(map(str, range(source_pieces)))
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names[:target_pieces])
    spec.config.bos_token = spec.config.decoder_start_token = str(START)
    spec.config.eos_token, spec.config.unk_token = str(END), str(UNKNOWN)
    spec.validate()
    spec.optimize()
    spec.save(folder)
    return names


def pieces_of(line: str, codec: Codec) -> list[str]:
    ids: list[int] = []
    for before, word in pairwise(["", *codec.source.words(line)]):
        ids += [COPY_SPACED] if codec.source.is_copied(word) else codec.source_pieces(word, before)
    return list(map(str, [*ids, END]))


def sorted_batches(
    lines: list[str], translations: list[str], codec: Codec
) -> list[tuple[Batch, dict[str, int]]]:
    """For the random Transformer, each batch and the options that fix the length of its output."""
    sources = [[str(int(piece) % _PIECES) for piece in pieces_of(line, codec)] for line in lines]
    lengths = [
        sum(len(codec.target_subwords.encode(word)) for word in codec.target.words(text))
        for text in translations
    ]
    batches = []
    for rows in batched(sorted(range(len(lines)), key=lambda row: len(sources[row])), _REQUEST):
        steps = round(mean(lengths[row] + 1 for row in rows))
        batches.append(
            ([sources[row] for row in rows], {"min_decoding_length": steps, "max_decoding_length": steps})
        )
    return batches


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
    codec = trained.codec
    with TemporaryDirectory() as folder:
        if codec.translator:
            prompt = convert(trained.network, folder)
        else:
            write_random(folder)
        peers = {
            kind: ctranslate2.Translator(folder, compute_type=kind, intra_threads=1)
            for kind in ("float32", "int8")
        }
    sentences = [sentence for line in read_lines(given.text) for sentence in ours.sentences(line)]
    lines = sentences[: given.sentences]
    requests, seconds = list(batched(lines, _REQUEST)), dict.fromkeys(["reorder-tf", *peers], 0.0)
    translations = ours.translate(lines, beam=_BEAM, memory=False)  # It also warms up.
    if codec.translator:
        batches = [
            ([prompt + pieces_of(line, codec) for line in request], dict[str, int]()) for request in requests
        ]
    else:
        batches = sorted_batches(lines, translations, codec)
    theirs = []
    for request, (ids, options) in zip(requests, batches, strict=True):
        seconds["reorder-tf"] += cpu_seconds(ours.translate, request, beam=_BEAM, memory=False)[0]
        for kind, peer in peers.items():
            spent, results = cpu_seconds(peer.translate_batch, ids, beam_size=_BEAM, **options)
            seconds[kind] += spent
        theirs += [result.hypotheses[0] for result in results]
    for name, spent in seconds.items():
        share = spent / seconds["reorder-tf"]
        print(f"{name}: {len(lines) / spent:.1f} sentences a CPU second. Ours has {share:.2f} of that.")
    if codec.translator:
        texts = (
            "".join(codec.target_subwords.surfaces[int(piece)] for piece in row).strip() for row in theirs
        )
        same = sum(one == other for one, other in zip(texts, translations, strict=True))
        print(f"The same text as int8's, which cannot write placeholders: {same} of {len(lines)}")


if __name__ == "__main__":
    main()
