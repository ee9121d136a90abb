import keras
import pytest
import tensorflow as tf

from reorder_tf.data.codec_learning import learn_codec
from reorder_tf.data.records import TrainingPair
from reorder_tf.graph.additions import Additions
from reorder_tf.graph.translation import TranslationGraph
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.models.gru import build_for
from reorder_tf.preorder import train_preorderer
from reorder_tf.settings import ModelSettings
from reorder_tf.text.inflection import Inflections
from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter

CORPUS = [
    ("Delete the page", "Seite löschen"),
    ("Delete the page", "Die Seite entfernen"),
    ("Delete the page", "Seite löschen"),
    ("Save 3 files for %(user)s.", "Für %(user)s 3 Dateien speichern."),
    ("Open <b>the file</b>", "<b>Datei</b> öffnen"),
    ("Add 1 page", "Eine Seite hinzufügen"),
    ("Pay 1.5 now", "Zahle 1,5 jetzt"),
    ("Save the cart", "Korb speichern"),
    ("Save & open; 5 % < 6 $ { x", "Speichern & öffnen; 5 % < 6 $ { x"),
    ("Close the page", "Seite schließen"),
]
ADDITIONS = Additions(
    trained=CORPUS,
    corrections=[
        [("Close the page", "Seite zu")],
        [("Close the page", "Seite zumachen"), ("Empty cart", "Leeren")],
        [
            *(
                ("Archive", "Archivieren", "button"),
                ("Archive", "Archiv", "folder name"),
                ("May", "Mai", "month"),
            ),
            ("Ship %s to %s", "An %2$s geht %1$s"),
            ("Move %(a)s to %(b)s", "Nach %(b)s geht %(a)s"),
            ("Showing 10 of 10 results", "Von 10 Ergebnissen werden 10 gezeigt"),
            ("%(a)s %(b)s %(c)s", "%(a)s%(b)s%(c)s"),
            ("%(count)s image", "%(count)s Bild"),
            ("%(count)s days left", "Noch %(count)s Tage"),
            ("{n, plural, other {# dogs}}", "{n, plural, other {# Hunde}}"),
            *(("Surname: ", "Nachname : "), ("yes", "ja"), ("Number", "Nr."), ("STOP NOW", "SOFORT HALT")),
            *(("Call us", "Ruf uns an"), ("Buy 1 hats", "Kaufe 1 Hüte")),
        ],
        [("Buy 1 hats", "Kaufe eine Mütze")],
        [
            ("It rains. Pay 1.5 now\n", "Es regnet. Zahle 1,5 jetzt\n"),
            ("Call us\nSave & open; 5 % < 6 $ { x", "Melde dich\nSichern & öffnen; 5 % < 6 $ { x"),
            ("We wait. It is late.", "Wir warten, denn es ist spät."),
            ("Greet {a}. Thank {b}.", "Danke {b}. Grüße {a}."),
            ("Look. The river rose over all the fields.", "Der Fluss stieg über alle Felder. Schau."),
        ],
    ],
    glossary=[
        *(("cart", "Warenkorb"), ("log in", "anmelden"), ("log", "Protokoll"), ("in box", "Eingang")),
        *(("log in page", "Anmeldeseite"), ("Acme Cloud", "Acme Cloud"), ("東京", "Tokio")),
        ("basket", "Korb"),
        *(("IT", "EDV"), ("US", "USA"), ("US dollars", "Dollar"), ("PAY", "Lohnbüro"), ("OPEN", "Norm")),
    ],
    protect=["#[0-9]+-[a-z]+"],
)


@pytest.fixture(scope="module")  # Other modules reset the seed, which frees the tokeniser's kernel.
def untrained():
    """Searches with an English-German graph whose network has random weights."""
    keras.utils.set_random_seed(0)
    rules = rules_for("en", sample=["Latin"]), rules_for("de", sample=["Latin"])
    sources, targets = (list(map(Splitter(rule).words, side)) for rule, side in zip(rules, zip(*CORPUS)))  # noqa: B905
    links = [[(0, 0), (1, 1)]] * len(CORPUS)
    pairs = [TrainingPair(0, *parts, ()) for parts in zip(sources, targets, links, strict=True)]
    known = learn_known_words(zip(sources, targets, strict=True), Splitter(rules[0]))
    codec = learn_codec(rules, pairs, known.model_copy(update={"capitals_are_names": True}), 60)
    codec.inflections = Inflections(source_changes=[("", "s")], target_endings=["n"])
    network = build_for(codec, ModelSettings(embedding=8, encoder_units=4, attention_units=4))
    corpus = list(zip(sources, targets, strict=True))
    additions = ADDITIONS._replace(corpus=corpus, lexicon=Lexicon.learn(corpus, [codec.source, codec.target]))
    graph = TranslationGraph(codec, train_preorderer(sources, links, passes=1), [network], additions)

    def search(*texts, beam=2, n_best=1, memory=True):
        ones = tf.ones(len(texts), tf.int32)
        outputs = graph.search(tf.constant(texts), beam * ones, tf.ones(len(texts)), n_best * ones, memory)
        columns = {name: values.numpy().tolist() for name, values in outputs.items()}
        plain = tf.nest.map_structure(
            lambda value: value.decode() if isinstance(value, bytes) else value, columns
        )
        return [dict(zip(plain, row, strict=True)) for row in zip(*plain.values(), strict=True)]

    search.network, search.codec = network, codec
    return search
