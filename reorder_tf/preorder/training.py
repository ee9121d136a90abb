"""Trains a preorderer from words and links."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from reorder_tf.errors import InputError
from reorder_tf.preorder.annotator import Annotator, WordIds
from reorder_tf.preorder.features import TEMPLATES, compile_features
from reorder_tf.preorder.learning import Examples, Learner
from reorder_tf.preorder.orders import target_spans
from reorder_tf.preorder.preorderer import Preorderer
from reorder_tf.preorder.tagger import TaggedSentence, train_tagger
from reorder_tf.runtime.progress import progress
from reorder_tf.settings import PreorderSettings
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter, TextRules

Example = tuple[np.ndarray, np.ndarray]  # Each word's ids, and its first and last target word.
_SMALLEST_TABLE, _LARGEST_TABLE = 14, 22  # In bits.
_ROWS_PER_WORD = 8
_VISITS_AT_ONCE = 500


def train_preorderer(
    sentences: Sequence[Sequence[str]],
    links: Sequence[Sequence[Sequence[int]]],
    *,
    passes: int = PreorderSettings().passes,
    method: str = PreorderSettings().method,
    classes: Mapping[str, str] | None = None,
    treebank: Sequence[TaggedSentence] = (),
) -> Preorderer:
    """Learns from tokenised sentences and their links.

    Args:
        sentences: Each source sentence's words.
        links: For each sentence, its links as (source word, target word), counted from 0.
        passes: Passes over the sentences.
        method: `extended`, or `nakagawa` for his features and learner as published.
        classes: Each word's class. By default, classes are induced.
        treebank: What `read_treebank` returns, to train a tagger on.
    """
    settings = PreorderSettings.model_validate({"passes": passes, "method": method})
    annotator = train_annotator(rules_for(pretokenized=True), sentences, classes, treebank)
    return fit(annotator, examples_of(annotator, zip(sentences, links, strict=True)), settings)


def train_annotator(
    rules: TextRules,
    sentences: Sequence[Sequence[str]],
    classes: Mapping[str, str] | None = None,
    treebank: Sequence[TaggedSentence] = (),
) -> Annotator:
    """Learns word ids and classes from `sentences`, and a tagger if there is a `treebank`."""
    splitter = Splitter(rules)
    by_token = classes and {splitter.normalize(word): name for word, name in classes.items()}
    word_ids = WordIds.induce([splitter.normalized(words) for words in sentences], by_token)
    return Annotator(rules, word_ids, train_tagger(rules, treebank) if treebank else None)


def examples_of(
    annotator: Annotator, pairs: Iterable[tuple[Sequence[str], Sequence[Sequence[int]]]]
) -> list[Example]:
    """One example for each chunk whose links say something about order."""
    examples = []
    for words, links in pairs:
        spans = target_spans(links)
        if not all(0 <= word < len(words) for word in spans):
            raise InputError(f"A link names a word outside its sentence of {len(words)} words.")
        ids = annotator.ids(words)
        for part in annotator.chunks(words):
            if sum(word in spans for word in part) > 1:
                examples.append(
                    (ids[part.start : part.stop], np.array([spans.get(word, (-1, -1)) for word in part]))
                )
    return examples


def fit(
    annotator: Annotator,
    examples: Sequence[Example],
    settings: PreorderSettings,
    label: str = "BTG",
    share: float = 1.0,
) -> Preorderer:
    """Learns the BTG's weights. Each pass visits a `share` of the examples, and the next continues there."""
    starts = np.cumsum([0, *(len(ids) for ids, _ in examples)])
    bits = min(max((_ROWS_PER_WORD * int(starts[-1])).bit_length(), _SMALLEST_TABLE), _LARGEST_TABLE)
    templates = TEMPLATES[settings.method]
    learner = Learner(compile_features(templates, 1 << bits), top_down=settings.method == "nakagawa")
    if examples:
        ids, spans = map(np.concatenate, zip(*examples, strict=True))
        joined = Examples(ids, spans, starts)
        random = np.random.default_rng(0)
        visits = np.concatenate([random.permutation(len(examples)) for _ in range(settings.passes)])
        visits = visits[: math.ceil(share * len(visits))]
        with progress(None, label, "sentences", len(visits)) as bar:
            for start in range(0, len(visits), _VISITS_AT_ONCE):
                batch = visits[start : start + _VISITS_AT_ONCE]
                learner.learn(joined, batch)
                bar.update(len(batch))
    return Preorderer(annotator, templates, learner.averaged())
