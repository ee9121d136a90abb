"""What an export's files give away, and what its additions change."""

import re
from types import SimpleNamespace

import keras
import numpy as np
import pytest
import tensorflow as tf
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from pipelines.corpus.example import sentence_pairs
from reorder_tf.data.codec_learning import learn_codec
from reorder_tf.data.records import TrainingPair
from reorder_tf.graph.additions import Additions
from reorder_tf.models.gru import build_for
from reorder_tf.preorder.training import fit, train_annotator
from reorder_tf.serving import export
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.serving.translator import Translator
from reorder_tf.serving.tuning import tune
from reorder_tf.serving.updating import update_export
from reorder_tf.settings import DecodeSettings, ModelSettings, PreorderSettings
from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter

PLANTED = (
    "Quillfeather owes zorblax to Vexmoor and glimbe.",
    "Schnurpfel schuldet Vexmoor zorblax, wubbelig.",
)
RARE = ["Quillfeather", "zorblax", "Vexmoor", "glimbe", "Schnurpfel", "schuldet", "wubbelig"]
# Words that two sentences show in one place: at the start, inside, as an abbreviation, and at the end.
TWICE = ["Zorbulak", "mivvens", "Kwoxg", "Pflumbach", "hepatitis"]
CORPUS = [
    ("Zorbulak sold mivvens at Kwoxg. street to Pflumbach.", "Erster Satz."),
    ("Zorbulak has mivvens from Kwoxg. lane, and hepatitis.", "Zweiter Satz."),
    ("We have dismissed Pflumbach.", "Dritter Satz."),
    ("He was tested for hepatitis.", "Vierter Satz."),
    *((source, source[::-1]) for source, _ in sentence_pairs(30)),
    PLANTED,
    ("A lamp.", "Eine Leuchte."),
]
DEV = [(f"We sold {count} hats to the lamp.", "x y z") for count in range(4)]
CORRECTIONS = [("Trombulent doctor", "Flarnige Ärztin", "snickety"), *DEV]
GLOSSARY = [("lamp", "Funzelwerk"), ("Grommetizer", "Ösenpresse"), ("瑠璃鶲", "Blauschwanz")]
DICTIONARY = [("snarfblatt", "Quasselhorn"), ("snarfblatt", "Pfeifgabel"), ("琥珀色", "bernsteinfarben")]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """With room for each word to be one piece, and with word classes and a tagger from the same text."""
    keras.utils.set_random_seed(0)
    sides = list(zip(*CORPUS, strict=True))
    rules = rules_for("en", sample=sides[0]), rules_for("de", sample=sides[1])
    sources, targets = (
        list(map(Splitter(rule).words, side)) for rule, side in zip(rules, sides, strict=True)
    )
    pairs = [TrainingPair(0, *words, [(0, 0)], ()) for words in zip(sources, targets, strict=True)]
    known = learn_known_words(zip(sources, targets, strict=True), Splitter(rules[0]))
    codec = learn_codec(rules, pairs, known, 2000)
    treebank = [[(word, "X") for word in words] for words in sources]
    annotator = train_annotator(rules[0], sources, dict.fromkeys(RARE, "1"), treebank)
    network = build_for(codec, ModelSettings(embedding=8, encoder_units=4, attention_units=4))
    model = TrainedModel(codec, fit(annotator, [], PreorderSettings()), network)
    found = SimpleNamespace(path=tmp_path_factory.mktemp("export"), model=tmp_path_factory.mktemp("model"))
    model.save(found.model)

    def noted(graph, *others):
        found.graph = graph
        return tune(graph, *others)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(export, "tune", noted)
        additions = Additions(CORPUS, [CORRECTIONS], GLOSSARY, dictionary=DICTIONARY)
        found.set_aside = export.write_export({"one": model}, found.path, DecodeSettings(), DEV, additions)
    return found


def test_no_file_holds_a_sentence_or_a_rare_word(exported):
    files = b"".join(path.read_bytes() for path in exported.path.rglob("*") if path.is_file()).lower()
    assert b"serving_default" in files
    secrets = [
        *RARE,
        *TWICE,
        *(text for pair in (*CORPUS, *CORRECTIONS, *GLOSSARY[1:], *DICTIONARY) for text in pair),
        "Funzelwerk",
    ]
    forms = {text: (text.encode().lower(), text.casefold().encode()) for text in secrets}
    assert [text for text in secrets if any(form in files for form in forms[text])] == []


def test_an_update_serves_just_its_corrections_and_terms_from_the_same_graph(exported, tmp_path):
    empty, updated = tmp_path / "[empty] *", tmp_path / "updated"
    update_export(exported.path, empty, exported.model, Additions())
    corrections = [("Good night.", "Schlummere fein."), ("A lamp.", "Ein Lichtlein.")]
    terms = [("old garden hat", "Gärtnerkappe"), ("東京", "Tokio")]
    assert update_export(empty, updated, exported.model, Additions(CORPUS, [corrections], terms)) == 0

    graphs = [(path / "saved_model.pb").read_bytes() for path in (exported.path, updated)]
    assert graphs[0] == graphs[1]
    files = b"".join(path.read_bytes() for path in updated.rglob("*") if path.is_file())
    assert not [text for pair in (*corrections, *terms, PLANTED) for text in pair if text.encode() in files]
    translator, served = Translator.load(updated), dict([*corrections, *terms, PLANTED])
    assert translator.translate(list(served)) == list(served.values())
    withdrawn = translator.translate(["Trombulent doctor", "Grommetizer", "瑠璃鶲"])
    assert not re.search("Flarnige|Ösenpresse|Blauschwanz", " ".join(withdrawn))
    assert translator.sentences("Ask Dr. Who.  Now!\n") == ["Ask Dr. Who.", "Now!"]


def test_tf_serving_is_told_to_skip_grappler(exported):
    def fields(message):
        return {field.field_number: field.data for field in UnknownFieldSet(Empty.FromString(message))}

    config = fields((exported.path / "assets.extra/saved_model_config.pb").read_bytes())
    assert {number: fields(part) for number, part in config.items()} == {1: {3: True}}


def test_the_encrypted_sentence_comes_back_for_its_source(exported):
    answers = exported.graph.best(tf.constant(PLANTED[:1]), 1, 1.0)
    assert (answers["translation"][0].numpy().decode(), answers["origin"][0]) == (PLANTED[1], b"memory")


def test_a_word_of_the_dictionary_is_answered_as_a_draft_and_written_in_a_sentence(exported):
    answers = exported.graph.best(tf.constant(["snarfblatt", "A snarfblatt and a hat."]), 1, 1.0)
    (word, sentence), warnings = answers["translation"].numpy(), answers["warnings"].numpy()
    assert (word, list(answers["origin"].numpy())) == (b"Quasselhorn", [b"draft", b"network"])
    assert warnings[0] == b"other senses: Pfeifgabel; memory draft: from the dictionary"
    assert answers["confidence"][0] <= 0.9
    assert b"Quasselhorn" in sentence
    assert not re.search(b"unknown word: [^;]*snarfblatt", warnings[1])


def test_the_files_cannot_confirm_a_guess_of_a_word_seen_once(exported):
    answers = exported.graph.best(tf.constant(["glimbe", "zorblax", "doctor"]), 1, 1.0)
    assert [b"unknown word" in text for text in answers["warnings"].numpy()] == [True, True, False]


def test_it_says_how_many_pairs_the_glossary_set_aside(exported):
    assert exported.set_aside == sum("lamp" in source.replace(".", " ").split() for source, _ in CORPUS)


def test_dev_pairs_in_the_memory_and_terms_play_no_part_in_tuning(exported):
    answers = []

    def best(*arguments, **options):
        answers.append(exported.graph.best(*arguments, **options))
        return answers[-1]

    tune(SimpleNamespace(best=best, chunk_limits=[90]), DEV, DecodeSettings())
    assert set(np.ravel([answer["origin"] for answer in answers])) == {b"network"}
    assert not any(b"Funzelwerk" in text for answer in answers for text in answer["translation"].numpy())
