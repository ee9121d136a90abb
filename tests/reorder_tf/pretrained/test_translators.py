import json
import os
import pickle
import zipfile

import keras
import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.errors import InputError
from reorder_tf.models.ensemble import Ensemble
from reorder_tf.models.network import SourceInputs
from reorder_tf.models.transformer import build_transformer
from reorder_tf.pretrained import choosing
from reorder_tf.pretrained.choosing import choose_translator
from reorder_tf.pretrained.pieces import pretrained_codec
from reorder_tf.pretrained.translator import PretrainedTranslator, open_translator
from reorder_tf.settings import ModelSettings
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter
from reorder_tf.text.subwords import END, START, UNKNOWN
from tests.tiny_translators import NAMES, unpack_translator

EN_DE = "en", "de"
PLAIN = ModelSettings(variant="baseline")


def codec_for(folder, source="The lamp", target="Die Lampe", languages=EN_DE):
    rules = tuple(map(rules_for, languages))
    pair = Splitter(rules[0]).words(source), Splitter(rules[1]).words(target)
    return pretrained_codec(choose_translator(str(folder), languages), languages, rules, [pair])


def inputs_of(sources, previous):
    source = tf.ragged.constant(sources).to_tensor()
    order = tf.broadcast_to(tf.range(source.shape[1]), source.shape)
    return {"source": source, "order": order, "previous": tf.constant(previous)}


@pytest.mark.parametrize("name", NAMES)
def test_ids_and_logits_are_those_of_transformers(tmp_path, name):
    folder = unpack_translator(name, tmp_path)
    expected, codec = json.loads((folder / "expected.json").read_bytes()), codec_for(folder)
    translator = open_translator(codec.translator.origin)
    rows = [translator.rows.get(surface.replace(" ", "▁"), -1) for surface in codec.target_subwords.surfaces]
    rows[END] = translator.end
    source = [*codec.source_subwords.encode(" " + expected["text"][0]), END]
    target = list(codec.target_subwords.encode(" " + expected["text"][1]))
    prompts = [[row for (row,) in prompt] for prompt in translator.prompts(EN_DE)]
    assert [*prompts[0], *(rows[piece] for piece in source)] == expected["source"]
    assert [*prompts[1], *(rows[piece] for piece in target)] == expected["previous"]

    logits = build_transformer(codec, PLAIN)(inputs_of([source], [[START, *target]]))["logits"].numpy()
    theirs = np.flatnonzero(np.array(rows) >= 0)
    np.testing.assert_allclose(
        logits[0, -3:][:, theirs], np.array(expected["logits"])[:, rows][:, theirs], atol=2e-4
    )


@pytest.mark.parametrize("name", ["flan-t5", "m2m100", "bart"])
def test_a_search_steps_to_what_training_computes_whatever_the_padding(tmp_path, name):
    network = build_transformer(codec_for(unpack_translator(name, tmp_path)), PLAIN)
    sources, previous = [[70, 71, END], [72, 73, 74, 75, 4, END]], [[START, 80, 5, 81]] * 2
    alone = network(inputs_of(sources[:1], previous[:1]))
    inputs, ensemble = inputs_of(sources, previous), Ensemble([network])
    encoded, states = ensemble.start(SourceInputs(inputs["source"], inputs["order"]))
    for time in range(4):
        log_probs, attention, states = ensemble.step(
            inputs["previous"][:, time], states, encoded, tf.range(2)
        )
        np.testing.assert_allclose(log_probs[0], tf.nn.log_softmax(alone["logits"][0, time]), atol=1e-4)
        np.testing.assert_allclose(attention[0], [*alone["attention"][0, time], 0, 0, 0], atol=1e-4)


def test_the_third_gru_changes_nothing_at_first_and_is_saved(tmp_path):
    codec, inputs = codec_for(unpack_translator("t5", tmp_path)), inputs_of([[70, 71, END]], [[START, 80]])
    plain, network = (build_transformer(codec, ModelSettings(variant=name)) for name in ("baseline", "rl"))
    np.testing.assert_allclose(network(inputs)["logits"], plain(inputs)["logits"], atol=1e-6)

    for weight in network.trainable_weights:
        weight.assign_add(0.1 * keras.random.normal(weight.shape, seed=1))
    network.save(tmp_path / "model.keras")
    logits, loaded = network(inputs)["logits"], keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_allclose(loaded(inputs)["logits"], logits, atol=1e-6)
    assert not np.allclose(loaded({**inputs, "order": tf.constant([[1, 0, 2]])})["logits"], logits, atol=1e-4)


@pytest.mark.parametrize("name", ["t5", "marian", "nllb", "bart"])
@pytest.mark.parametrize(
    ("language", "text"), [("de", " Änderung „à la {carte}“ < 5 €"), ("fa", " نمی\u200cروم")]
)
def test_it_spells_all_that_the_corpus_holds(tmp_path, name, language, text):
    subwords = codec_for(
        unpack_translator(name, tmp_path), target=text, languages=("en", language)
    ).target_subwords
    for written in text, text.upper():
        assert "".join(subwords.surfaces[piece] for piece in subwords.encode(written)) == written


def test_other_scripts_are_cut_and_their_words_are_copied(tmp_path):
    folder = unpack_translator("nllb", tmp_path)
    assert UNKNOWN not in codec_for(folder, target="лампа").target_subwords.encode(" стоит")
    codec = codec_for(folder)
    assert "л" not in "".join(codec.target_subwords.surfaces)
    assert list(map(codec.source.is_copied, ["лампа", "Łódź", "web1", "garden"])) == [True, True, True, False]


def test_a_language_gets_its_tag_or_else_a_new_one(tmp_path):
    translator = PretrainedTranslator.named(str(unpack_translator("nllb", tmp_path)))
    tags = {
        language: translator.prompts(("en", language)).target[1] for language in ("fa", "zh", "de-AT", "chr")
    }
    assert [tags[language] for language in ("fa", "zh", "de-AT")] == [
        [translator.rows[tag]] for tag in ("pes_Arab", "zho_Hans", "deu_Latn")
    ]
    assert len(tags["chr"]) == 4


class Planted:
    def __reduce__(self):
        return os.mkdir, ("planted",)


def test_the_code_in_a_pickle_is_never_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = unpack_translator("m2m100", tmp_path)
    with zipfile.ZipFile(folder / "pytorch_model.bin", "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps({"weight": Planted()}))
    with pytest.raises(InputError, match="no plain tensor"):
        choose_translator(str(folder), EN_DE)
    assert not (tmp_path / "planted").exists()


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("t5", "model.safetensors"),
        ("t5", "spiece.model"),
        ("marian", "pytorch_model.bin"),
        ("nllb", "pytorch_model.bin"),
    ],
)
def test_a_damaged_file_is_bad_input(tmp_path, name, file):
    path = unpack_translator(name, tmp_path) / file
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        choose_translator(str(path.parent), EN_DE)


def test_what_memory_cannot_train_is_refused_before_its_weights_are_read(tmp_path, monkeypatch):
    folder = unpack_translator("t5", tmp_path)
    (folder / "model.safetensors").unlink()
    monkeypatch.setattr(choosing, "machine_memory", lambda: 10**9)
    with pytest.raises(InputError, match="takes about 4 GB of memory, and this machine has 1 GB"):
        choose_translator(str(folder), EN_DE)


@pytest.mark.parametrize(
    ("languages", "taken"),
    [(EN_DE, "marian"), (("en", "fr"), "t5"), (("fa", "en"), "m2m100"), (("chr", "en"), None)],
)
def test_auto_takes_the_best_that_knows_the_pair_and_allows_any_use(tmp_path, monkeypatch, languages, taken):
    on_the_hub = {"Helsinki-NLP/opus-mt-en-de": "marian", "t5-small": "t5", "m2m100_418m": "m2m100"}

    def named(name):
        if name not in on_the_hub:
            raise InputError(name)
        return PretrainedTranslator(str(unpack_translator(on_the_hub[name], tmp_path)))

    monkeypatch.setattr(PretrainedTranslator, "named", named)
    if taken:
        assert choose_translator("auto", languages).label == taken
    else:
        with pytest.raises(InputError, match="Found no pretrained translator from chr to en"):
            choose_translator("auto", languages)
