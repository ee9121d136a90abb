"""The tables that corrections and terms go into. The graph takes them as arguments.

So an export can get new tables without tracing its graph again. Building them needs no network.
"""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.graph.additions import Additions
from reorder_tf.graph.memory.entries import Contents, Memory
from reorder_tf.graph.memory.near_matches import NearMatches
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.preorder import GivenOrder
from reorder_tf.graph.source.glossary import Glossary
from reorder_tf.graph.source.terms import Stemmer
from reorder_tf.preorder import Preorderer
from reorder_tf.text.codec import Codec


class Tables(NamedTuple):
    """Nested tuples of tensors. An empty tuple stands for a part that the graph leaves out."""

    glossary: Glossary | tuple[()]
    memory: Memory | tuple[()]
    near_matches: NearMatches | tuple[()]

    def as_variables(self) -> list[tf.Variable]:
        """One for each tensor, which may later take a value of another size."""
        with tf.device("CPU"):
            return [
                tf.Variable(tensor, trainable=False, shape=[None] * tensor.shape.rank)
                for tensor in tf.nest.flatten(self)
            ]


def build_tables(
    additions: Additions, codec: Codec, preorderer: Preorderer | GivenOrder, takes_hints: bool
) -> tuple[Tables, int]:
    """The tables, and how many training pairs stay out of them because they go against the glossary."""
    splitter = GraphSplitter(codec.source.rules, additions.protect)
    stemmer = Stemmer(codec) if takes_hints else None
    glossary = Glossary.of(additions.glossary, splitter, _plain_words(codec, preorderer), stemmer)
    contents = Contents(additions, glossary, splitter, codec.target.rules)
    memory = Memory.of(contents, splitter, codec.target.rules)
    units = (unit for _, batch in contents.batches() for unit in batch)
    near_matches = NearMatches.of(units, codec) if additions.near_matches else ()
    return Tables(glossary, memory, near_matches), contents.set_aside


def _plain_words(codec: Codec, preorderer: Preorderer | GivenOrder) -> set[str]:
    """The words that a sentence in capitals may hold without meaning an acronym."""
    if isinstance(preorderer, GivenOrder) or (codec.known and codec.known.all_capitals):
        return set()
    return preorderer.annotator.word_ids.repeated - codec.kept
