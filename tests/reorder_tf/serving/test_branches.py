"""`Translator` takes messages apart and shares rows out, with a stand-in for the graph."""

import tensorflow as tf

from reorder_tf.serving.loading import Loaded
from reorder_tf.serving.translator import Translator
from reorder_tf.serving.versions import Description


def search(text, **_):
    starred = "*" + tf.strings.regex_replace(text, "\x04", ":")
    return {"translation": starred.numpy(), "status": tf.fill(tf.shape(text), "ok").numpy()}


def test_branches_are_translated_in_their_rows_and_contexts():
    description = Description(beam=1, length_penalty=0, languages=("en", "ja"))
    translator = Translator(Loaded({"search": search}), description)
    texts = ["a|b", "{n, plural, one {a cat} other {# cats}}", b"c"]
    assert translator.translate(texts) == ["*a|b", "{n, plural, other {*# cats}}", "*c"]
    answers = translator.search(["a", "{0} b|{1} c"], contexts=["x", "y"])
    assert [answer["translation"] for answer in answers] == ["*x:a", "{0} *y: b|{1} *y: c"]


def test_rows_that_several_threads_share_come_back_in_their_order(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    shares, texts = [], [*"abcdef", "a very long text", *"ghijkl"]

    def noted(text, **options):
        shares.append(b"".join(text))
        return search(text)

    description = Description(beam=1, length_penalty=0, languages=("en", "ja"))
    translator = Translator(Loaded({"search": noted}, is_frozen=True), description)
    assert translator.translate(texts) == [f"*{text}" for text in texts]
    assert sorted(shares) == [b"a very long text", b"abcdefghijkl"]  # The long one is two threads' work.
