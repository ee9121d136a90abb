"""`translate`, with a stand-in for the model."""

import json
import os
import signal
from pathlib import Path
from types import SimpleNamespace

import polib
import pytest

from tests.reorder_tf.formats.stand_in import translator, xliff_1

PO = 'msgid "A"\nmsgstr ""\n\nmsgid "B"\nmsgstr ""\n\nmsgctxt "c"\nmsgid "B"\nmsgstr ""\n'


@pytest.fixture
def model(monkeypatch):
    model = SimpleNamespace(search=translator(memory={"A": "Ah"}), languages=("en", "de"))
    monkeypatch.setattr("pipelines.commands.translate.find_export", lambda path: path)
    monkeypatch.setattr("pipelines.commands.translate._load", lambda _: model)
    return model


@pytest.fixture
def translate(cli, model):
    return lambda *flags, **stdin: cli("translate", "--model", "m", *flags, **stdin)


def test_it_fills_a_catalogue_or_writes_nothing(translate, model, write, tmp_path):
    model.languages = "", ""
    flags = ["--target-lang", "Japanese", "--batch-size", "2", "--input"]
    ran = translate(*flags, write("a.po", PO), "--output", "b.po")
    assert "1 filled from the memory, 2 filled and marked for review" in ran.err
    assert polib.pofile("b.po").metadata["Language"] == "ja"
    ran = translate(*flags, write("a.xlf", xliff_1("\n<trans-unit>")), "--output", "b.xlf")
    assert ran.code == 2
    assert "a.xlf, line 3" in ran.err
    assert {path.name for path in tmp_path.iterdir()} == {".stdin", "a.po", "b.po", "a.xlf"}


def test_a_documents_reviewed_drafts_are_pairs_for_the_memory(translate, cli, write):
    write("a.md", "# A\n\nB [C](u)\n")
    assert translate("--input", "a.md", "--output", "b.html").code == 2
    assert translate("--input", "a.md", "--output", "b.md").code == 0
    assert Path("b.md").read_text() == "# Ah\n\n\\*B [C](u)\n"
    table = Path("b.md.drafts.csv")
    table.write_text(table.read_text().replace("*B", "Be").replace(",draft", ",approved"))
    ran = cli("corpus", "--pairs", table, "--source-lang", "en", "--target-lang", "de")
    assert ran.lines == ['B <g id="1">C</g>\tBe <g id="1">C</g>']


def test_a_model_for_another_language_is_refused(translate, write):
    inputs = write("a.txt", "A"), write("a.po", PO)
    for files in [], *(["--input", path, "--output", "b"] for path in inputs):
        ran = translate("--target-lang", "French", *files, stdin="A")
        assert (ran.code, ran.out, Path("b").exists()) == (2, "", False)
        assert "translates into de, and not into French" in ran.err
    assert translate("--target-lang", "de-AT", stdin="B").lines == ["*B"]
    french = write("fr.po", f'msgid ""\nmsgstr "Language: fr\\n"\n\n{PO}')
    ran = translate("--input", french, "--output", "b.po")
    assert (ran.code, "--target-lang" in ran.err) == (2, False)


def test_lines_have_their_branches_translated(translate):
    assert translate(stdin="Delete {n, plural, one {it} other {all #}}").lines == [
        "{n, plural, one {*Delete it} other {*Delete all #}}"
    ]


def test_each_line_gets_the_examples_of_a_work_directory(translate, monkeypatch):
    monkeypatch.setattr("pipelines.commands.workdirs.examples_from", lambda *_: lambda line: {"of": line})
    ran = translate("--json", "--workdir", "w", "--examples", stdin="A\nB\n")
    assert [json.loads(line)["examples"] for line in ran.lines] == [{"of": "A"}, {"of": "B"}]
    assert translate("--workdir", "w", "--examples", stdin="A\n").code == 2


def test_the_models_warnings_go_to_stderr(translate, model):
    model.search = lambda texts, **_: [
        {"status": "ok", "translations": [one], "warnings": one} for one in texts
    ]
    ran = translate(stdin="\nlow confidence\n")
    assert (ran.lines, ran.err) == (["", "low confidence"], "Warning: Line 2: low confidence.\n")


@pytest.mark.parametrize(
    "content",
    [
        '{\n  "title": "We sold it."\n}\n',
        '{"title": "We sold it."}\n',
        '<?xml version="1.0"?>\n<TS/>\n',
        "1\n00:00:01,000 --> 00:00:02,000\nHello\n",
        f"# Ours.\n{PO}",
    ],
)
def test_another_format_is_not_taken_for_lines(translate, write, content):
    for ran in translate(stdin=content), translate("--input", write("a.txt", content), "--output", "b"):
        assert (ran.code, "whose form would be lost" in ran.err, Path("b").exists()) == (2, True, False)


@pytest.mark.parametrize("name", ["a.yaml", "a.CSV", "a.tsv.gz", "a.pdf", "a.tex"])
def test_a_file_that_is_named_as_another_format_is_refused(translate, write, name):
    ran = translate("--input", write(name, "a: b\n"), "--output", "b")
    assert (ran.code, "whose form would be lost" in ran.err) == (2, True)


def test_a_file_that_appears_meanwhile_stays_and_so_does_the_translation(translate, model, write, tmp_path):
    def search(texts, **_):
        Path("b.po").write_text("Mine")
        return translator()(texts)

    model.search = search
    ran = translate("--input", write("a.po", PO), "--output", "b.po")
    (kept,) = tmp_path.glob("b-*.po")
    assert (ran.code, kept.name in ran.err) == (2, True)
    assert (Path("b.po").read_text(), "*A" in kept.read_text()) == ("Mine", True)


def test_a_resource_files_drafts_are_listed_beside_it_and_are_no_corpus(translate, cli, write):
    source = write("app_en.arb", '{"a": "Open it", "b": "Shut it"}')
    existing = write("old_de.arb", '{"a": "Öffne es"}')
    assert "--update" in translate("--input", source, "--output", existing).err
    ran = translate("--input", source, "--existing", existing, "--output", "app_de.arb")
    assert "app_de.arb.drafts.csv lists the drafts" in ran.err
    assert json.loads(Path("app_de.arb").read_text()) == {"a": "Öffne es", "b": "*Shut it"}
    assert Path("app_de.arb.drafts.csv").read_text().splitlines()[1:] == ["b,Shut it,*Shut it,draft"]
    assert cli("corpus", "--source", source, "--target", "app_de.arb").lines == ["Open it\tÖffne es"]


def test_sigterm_leaves_no_text_behind(translate, write, tmp_path, monkeypatch):
    def terminated(*_):
        assert list(tmp_path.glob(".partial-*/lines/*"))
        os.kill(os.getpid(), signal.SIGTERM)

    monkeypatch.setattr("pipelines.commands.translate.start_tensorflow", terminated)
    with pytest.raises(SystemExit, match="143"):
        translate("--input", write("a.txt", "Secret\n"), "--output", "b.txt")
    assert {path.name for path in tmp_path.iterdir()} == {".stdin", "a.txt"}
