import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import sacrebleu


def test_corpus_prints_clean_pairs_and_lists_the_rest(cli, write):
    ran = cli(
        "corpus", "--source", write("s.en", ["A  book.", "Lost"]), "--target", write("t.fa", ["يك كتاب.", ""])
    )
    assert ran.lines == ["A book.\tیک کتاب."]
    assert "Dropped line 2: blank target" in ran.err


def test_tokenize_keeps_lines(cli):
    assert cli("tokenize", "--lang", "en", stdin="\ufeffHi, you.\r\n\na\u2028b").lines == [
        "Hi , you .",
        "",
        "a b",
    ]


def test_align_prints_a_line_for_a_blank_pair_and_scores_gold(cli, write):
    source, target = write("s", ["a b", "", "a c", "c b"] * 20), write("t", ["x y", "x", "x z", "z y"] * 20)
    ran = cli("align", "--source", source, "--target", target, "--gold", write("gold", ["0-0 1-0"]))
    assert ran.lines[:3] == ["0-0 1-1", "", "0-0 1-1"]
    assert len(ran.lines) == 80
    assert "50.0%" in ran.err


def test_reorder_prints_text_or_orders(cli, write):
    flags = ["reorder", "--source", write("s", ["a b c", "d e"]), "--links", write("l", ["0-0 1-2 2-1", ""])]
    assert cli(*flags).lines == ["a c b", "d e"]
    assert cli(*flags, "--output", "order").lines == ["0 2 1", "0 1"]


def test_preorder_trains_applies_and_scores(cli, write):
    links, classes = write("l", ["0-0 1-2 2-1"] * 20), write("classes", ["a\t1", "b\t2", "c\t1"])
    training = ["preorder", "train", "--source", write("s", ["a b c"] * 20), "--links", links, "--model", "m"]
    assert cli(*training, "--classes", classes).code == 0
    assert cli(*training).code == 2
    assert cli("preorder", "apply", "--model", "m", stdin="a b c\n\n").lines == ["a c b", ""]
    assert (
        cli("preorder", "apply", "--model", "m", "--output", "tree", stdin="a b c").out == "[ a < b c > ]\n"
    )
    scored = cli("preorder", "score", "--links", links, write("o", ["0 1 2"] * 20))
    assert scored.lines == ["tau 0.6667", "fuzzy 0.2500"]


def test_small_commands_start_without_tensorflow_or_beam():
    program = "import sys, pipelines.cli, reorder_tf.preorder; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"tensorflow", "apache_beam", "obstore"} & set(modules)


def test_score_equals_sacrebleu_with_blank_lines(cli, write):
    references, ours = ["The cat sat on the mat.", "", "A b c d"], ["The cat sat on a mat.", "x", ""]
    files = write("ref", references), write("ours", ours), write("perfect", references)
    first, second = map(json.loads, cli("score", "--json", "--reference", *files).lines)
    for name in "bleu", "ter", "chrf":
        assert first[name] == getattr(sacrebleu, f"corpus_{name}")(ours, [references]).score
    assert first["p"] is None
    assert 0 < second["p"]["bleu"] < 1


@pytest.fixture
def lines(demo):
    return [demo.test_pairs[0][0], "", demo.test_pairs[1][0].replace(" ", "\u2028"), " "]


def test_translate_prints_a_line_for_each_line(demo, cli, translator, lines):
    assert cli("translate", "--model", demo.base, stdin="\n".join(lines)).lines == translator.translate(lines)


def test_translate_answers_a_pipe_line_by_line(demo, command, lines):
    flags = ["translate", "--model", demo.base, "--json", "--n-best", "2"]
    with subprocess.Popen([*command, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        for line in lines[:2]:
            run.stdin.write(f"{line}\n".encode())
            run.stdin.flush()
            answer = json.loads(run.stdout.readline())
            assert (answer["status"], len(answer["translations"])) == ("ok", 2)
    assert run.returncode == 0


def test_the_beam_job_keeps_line_order(demo, cli, write, translator, lines, monkeypatch):
    monkeypatch.setattr("reorder_tf.data.shards.SHARD_ROWS", 3)
    assert (
        cli("translate", "--model", demo.base, "--input", write("in", lines * 5), "--output", "out").code == 0
    )
    assert Path("out").read_text().split("\n")[:-1] == translator.translate(lines) * 5


def test_export_publishes_a_finished_run_elsewhere(demo, cli, tmp_path):
    ran = cli("export", shutil.copytree(demo.workdir, tmp_path / "copy"), "--export-dir", "base")
    assert ran.lines[-1] == f"Pushed: {tmp_path / 'base/1'}"


def test_corpus_names_the_file_of_a_dropped_line(cli, write):
    write("a.csv", "German,English\nJa,Yes\n")
    write("b.tsv", "No\tNein\nName:\tAnn\tName: Ann\n")
    ran = cli("corpus", "--pairs", "a.csv", "b.tsv", "--source-lang", "eng", "--target-lang", "Deutsch")
    assert ran.lines == ["Yes\tJa", "No\tNein"]
    assert "a.csv: column 2 (English) is the source" in ran.err
    assert "Dropped line b.tsv:2: 3 column(s) where the table has 2" in ran.err


def test_translate_keeps_edge_tabs_and_gives_one_line_for_each(cli, monkeypatch):
    answers = {"a": ["\tx\t", ""], "b": ["y\nz", "w"]}

    def search(texts, **_):
        return [{"status": "ok", "translations": answers[text]} for text in texts]

    monkeypatch.setattr("pipelines.commands.translate.find_export", lambda path: path)
    monkeypatch.setattr(
        "pipelines.commands.translate._load", lambda _: SimpleNamespace(search=search, languages=("", ""))
    )
    assert cli("translate", "--model", "m", "--n-best", "2", stdin="a\nb\n").lines == ["\tx\t", "y z\tw"]


@pytest.mark.parametrize(
    "words",
    [
        ["translate", "--model", "ftp://bucket/m"],
        ["serve", "--model", "m", "--corrections", "s3://bucket/corrections"],
        ["export", "work", "--export-dir", "az://bucket/m"],
        ["run", "--workdir", "hdfs://bucket/w"],
    ],
)
def test_an_address_is_no_local_folder(cli, words):
    ran = cli(*words)
    assert (ran.code, "names a remote place" in ran.err, list(Path().glob("*:"))) == (2, True, [])
