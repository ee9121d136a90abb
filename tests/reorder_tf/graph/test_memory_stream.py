import gc
import sys

import tensorflow as tf

from reorder_tf.graph.additions import Additions
from reorder_tf.graph.memory import entries, matching
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.glossary import Glossary
from reorder_tf.runtime.sampling import Stream
from reorder_tf.text.rule_table import rules_for


def memory_of(pairs):
    rules = rules_for("en")
    splitter = GraphSplitter(rules)
    contents = entries.Contents(Additions(pairs), Glossary.of((), splitter), splitter, rules)
    return entries.Memory.of(contents, splitter, rules)


def test_translations_in_different_batches_vote_together(monkeypatch):
    monkeypatch.setattr(entries, "_BATCH", 2)
    pairs = [("go", "geh"), ("one", "eins"), ("go", "geh"), ("two", "zwei"), ("go", "los")]
    keys = tf.constant([matching.literal_keys(source, "")[0] for source in ("go", "two")])
    found = entries.MemoryEntry.parsed(memory_of(pairs).entries.lookup(keys))
    assert found.translation.numpy().tolist() == [b"geh", b"zwei"]
    assert found.has_rivals.numpy().tolist() == [b"1", b""]


def test_the_memory_is_built_without_holding_its_pairs(monkeypatch):
    monkeypatch.setattr(entries, "_BATCH", 200)
    held = []

    def pairs():
        for number in range(2001):
            if number in (400, 2000):
                gc.collect()
                held.append(sys.getallocatedblocks())
            word = "".join("abcdefghij"[int(digit)] for digit in str(number))
            yield word, word.upper()

    memory_of(Stream(pairs))
    growth = [late - early for early, late in zip(held[::2], held[1::2], strict=True)]
    assert max(growth) < 1000, growth  # Holding them would take three objects each.
