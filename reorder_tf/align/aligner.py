"""Word aligners from Thot, trained in both directions."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed
from thot import alignment

from reorder_tf.align.links import Links
from reorder_tf.align.symmetrize import GROW_DIAG_FINAL_AND, guided, symmetrized
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.storage import read_json, write_json
from reorder_tf.settings import AlignSettings
from reorder_tf.text.rule_table import splitter_for

Words = Sequence[str]
MAX_WORDS = 200  # Thot's own limit for its HMM and IBM models. Longer pairs get no links.
# Prefixes pool a word's inflections. On a small corpus, three lengths must agree on a link.
_PREFIXES, _SMALL_CORPUS_PREFIXES, _SMALL_CORPUS = (4,), (3, 4, 5), 10_000
_CHAINS: dict[str, list[type]] = {
    "eflomal": [alignment.EflomalAlignmentModel],
    "fast_align": [alignment.FastAlignModel],
    "hmm": [alignment.Ibm1AlignmentModel, alignment.HmmAlignmentModel],
    "ibm4": [
        alignment.Ibm1AlignmentModel,
        alignment.HmmAlignmentModel,
        alignment.Ibm3AlignmentModel,
        alignment.Ibm4AlignmentModel,
    ],
}
_PASSES = 5
_EFLOMAL_DECODING = (1, 20, 4)  # Samplers, passes and burn-in. Thot does not store them.
_BATCH = 2000
_WORTH_PROCESSES = 50_000  # Words.


class Aligner:
    """A model for each direction and prefix length. A link counts only if all prefix lengths find it."""

    def __init__(self, method: str, models: dict[tuple[int, int], Any]) -> None:
        self.method = method
        self._models = models  # By prefix length and direction.
        if method == "eflomal":
            for model in models.values():
                model.set_decode_params(*_EFLOMAL_DECODING)

    @classmethod
    def train(cls, pairs: Iterable[tuple[Words, Words]], method: str) -> "Aligner":
        usable = [pair for pair in pairs if _fits(pair)]
        views = progress(_views(usable), "Aligner", "models")
        return cls(method, {view: _train(method, *_sides(usable, *view)) for view in views})

    def directions(
        self, pairs: Sequence[tuple[Words, Words]], similarities: Sequence[np.ndarray] | None = None
    ) -> list[np.ndarray]:
        """Each pair's links as a boolean [direction, source word, target word].

        `similarities` are a pretrained encoder's, one matrix for each pair.
        """
        linked = [np.full((2, *map(len, pair)), _fits(pair) and bool(self._models)) for pair in pairs]
        usable = [number for number, pair in enumerate(pairs) if _fits(pair)]
        for (prefix, direction), model in self._models.items():
            found = model.get_best_alignments(
                *_sides([pairs[number] for number in usable], prefix, direction)
            )
            for number, (_, matrix) in zip(usable, found, strict=True):
                linked[number][direction] &= matrix.to_numpy().T if direction else matrix.to_numpy()
        if similarities is not None:
            for number in usable:
                linked[number] = guided(linked[number], similarities[number])
        return linked

    @classmethod
    def load(cls, directory: Path) -> "Aligner":
        header = read_json(directory / "aligner.json")
        models = {
            (prefix, direction): _new(_CHAINS[header["method"]][-1]) for prefix, direction in header["views"]
        }
        for (prefix, direction), model in models.items():
            if not model.load(str(directory / f"{prefix}-{direction}")):
                raise OSError(f"Cannot read the aligner in {directory}")
        return cls(header["method"], models)


def write_aligner(
    pairs: Iterable[tuple[Words, Words]],
    method: str,
    directory: Path,
    entries: Sequence[tuple[Words, Words]] = (),
) -> None:
    """Trains an aligner on `pairs` and a dictionary's `entries`, and saves it for `Aligner.load`.

    Thot holds the GIL, so the models train in separate processes.
    """
    usable = [pair for pair in pairs if _fits(pair)]
    views = _views(usable)
    usable += filter(_fits, entries)
    write_json(directory / "aligner.json", {"method": method, "views": views})
    jobs = (
        delayed(_write_model)(method, _sides(usable, *view), directory / "{}-{}".format(*view))
        for view in views
    )
    is_long = sum(len(source) for source, _ in usable) > _WORTH_PROCESSES
    processes = Parallel(
        min(cpu_count(), len(views)) if is_long else 1, return_as="generator", idle_worker_timeout=1
    )
    list(progress(processes(jobs), "Aligner", "models", len(views)))


def align(
    sources: Sequence[Words],
    targets: Sequence[Words],
    *,
    method: str = "eflomal",
    symmetrize: str = GROW_DIAG_FINAL_AND,
    similarities: Callable[[Sequence[tuple[Words, Words]]], Sequence[np.ndarray]] | None = None,
) -> list[Links]:
    """Links the words of tokenised sentence pairs, learning from those pairs alone.

    Args:
        sources: Each source sentence's words.
        targets: Each target sentence's words, in the same sequence.
        method: `eflomal`, `ibm4`, `hmm` or `fast_align`.
        symmetrize: How the two directions are joined, such as `intersection` or `grow-diag-final-and`.
        similarities: Further knowledge. For each of some pairs, it gives the cosines of its words' vectors
            in a multilingual encoder, [source word, target word].

    Returns:
        For each pair, its links as (source word, target word), counted from 0.
    """
    settings = AlignSettings.model_validate({"method": method})
    pairs = list(zip(sources, targets, strict=True))
    aligner = Aligner.train(spread_sample(pairs, len(pairs), settings.sample), method)
    batches = [pairs[start : start + _BATCH] for start in range(0, len(pairs), _BATCH)]
    return [
        symmetrized(forward, reverse, symmetrize)
        for batch in progress(batches, "Aligning", "batches")
        for forward, reverse in aligner.directions(batch, similarities(batch) if similarities else None)
    ]


def _views(pairs: Sequence[tuple[Words, Words]]) -> list[tuple[int, int]]:
    """The prefix length and direction of each model."""
    prefixes = _SMALL_CORPUS_PREFIXES if len(pairs) <= _SMALL_CORPUS else _PREFIXES
    return [(prefix, direction) for prefix in prefixes for direction in (0, 1)] if pairs else []


def _write_model(method: str, sides: list[list[list[str]]], path: Path) -> None:
    if not _train(method, *sides).print(str(path)):
        raise OSError(f"Cannot write the aligner to {path.parent}")


def _fits(pair: tuple[Words, Words]) -> bool:
    return all(0 < len(side) <= MAX_WORDS for side in pair)


def _sides(pairs: Sequence[tuple[Words, Words]], prefix: int, direction: int) -> list[list[list[str]]]:
    # In hexadecimal, no word can be taken for Thot's NULL or hold one of its separators.
    normalize = splitter_for().normalize
    names = {
        word: "w" + normalize(word)[:prefix].encode().hex()
        for word in {word for pair in pairs for side in pair for word in side}
    }
    return [[[names[word] for word in pair[side]] for pair in pairs] for side in (direction, 1 - direction)]


def _new(kind: type, *simpler: Any) -> Any:
    model = kind(*simpler)
    if kind is alignment.EflomalAlignmentModel:
        model.deterministic, model.seed, model.num_samplers = True, 1, 1
    elif kind is alignment.FastAlignModel:
        model.variational_bayes = True
    return model


def _train(method: str, sources: list[list[str]], targets: list[list[str]]) -> Any:
    """Trains the method's models in turn, each starting from the one before it."""
    first, *later = _CHAINS[method]
    model = _new(first)
    for source, target in zip(sources, targets, strict=True):
        model.add_sentence_pair(source, target)
    for following in (*later, None):
        model.start_training()
        for _ in range(model.scheduled_iterations if method == "eflomal" else _PASSES):
            model.train()
        model.end_training()
        model = _new(following, model) if following else model
    return model
