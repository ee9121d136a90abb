"""What reaches an export's memory and glossary, and what a run says of its model."""

import json
import subprocess
from pathlib import Path

import pytest

from pipelines.components.export import ExportModels
from pipelines.corpus.example import sentence_pairs
from pipelines.running import publish_corrections
from pipelines.store.approved import Approved
from pipelines.store.finished_run import FinishedRun
from reorder_tf import InputError
from reorder_tf.graph.additions import Unit
from reorder_tf.serving.versions import versions
from reorder_tf.text.codec import Codec
from tests import fakes

PAIRS = list(dict(sentence_pairs(260)).items())
QUICK = [
    "--set",
    "preset=tiny",
    "--set",
    "align.method=fast_align",
    "--set",
    "preorder={passes: 1, folds: 2}",
]


def as_table(pairs):
    return ["en\tfa", *("\t".join(pair) for pair in pairs)]


def remembered(corpus):
    return {unit[:2] for unit in corpus.remembered()}


@pytest.fixture
def exported(monkeypatch):
    """Each export that is built."""
    fakes.without_networks(monkeypatch)
    built, build = [], ExportModels.build
    monkeypatch.setattr(ExportModels, "build", lambda self, *rest: built.append(self) or build(self, *rest))
    return built


@pytest.fixture
def run(cli, write, exported):
    flags = [
        "--pairs",
        write("main.tsv", as_table(PAIRS[:150])),
        "--source-lang",
        "en",
        "--target-lang",
        "fa",
    ]
    return lambda *more: cli("run", *flags, *QUICK, *more)


def test_corrections_and_terms_are_always_published_and_stay_saved(run, cli, write, exported):
    assert run().lines[-2].startswith("Pushed")
    fixes, terms = write("fixes.tsv", ["Hi.\tسلام."]), write("terms.tsv", ["hat\tکلاه"])
    # The dev set is too small for another network to be pushed.
    assert cli("export", "work/en-fa", "--memory", fixes, "--glossary", terms).lines[-1].endswith("en-fa/2")
    assert exported[-1].approved.corrections == [[("Hi.", "سلام.", "")]]
    assert "already version 2" in run("--memory", fixes, "--glossary", terms).out
    fixes.unlink()
    kept = run()
    assert "already version 2" in kept.out
    assert "Keeping 1 correction(s)" in kept.err
    assert run("--set", "memory=[]").lines[-2].endswith("en-fa/3")
    assert (exported[-1].approved.corrections, exported[-1].approved.glossary) == ([], [("hat", "کلاه")])


def test_corrections_and_terms_add_up_until_they_are_taken_back(run, cli, write, exported):
    def saved(*flags):
        assert cli("export", "work/en-fa", *flags).code == 0
        approved = exported[-1].approved
        return {unit.source: unit.target for layer in approved.corrections for unit in layer}, dict(
            approved.glossary
        )

    run("--memory", write("a.tsv", ["Hi.\tیک", "Bye.\tدو"]), "--glossary", write("t.tsv", ["hat\tکلاه"]))
    later = "--memory", write("a.tsv", ["Hi.\tسه", "Yes.\tچهار"]), "--glossary", write("t.tsv", ["bag\tکیف"])
    assert saved(*later) == ({"Hi.": "سه", "Bye.": "دو", "Yes.": "چهار"}, {"hat": "کلاه", "bag": "کیف"})
    wrong = write("wrong.tsv", ["Hi.\tسه", "hat\tکلاه"])
    assert saved("--forget", wrong) == ({"Bye.": "دو", "Yes.": "چهار"}, {"bag": "کیف"})
    assert saved("--set", "glossary=[]") == ({"Bye.": "دو", "Yes.": "چهار"}, {})


@pytest.mark.parametrize(
    "taking_back",
    [["--forget", "wrong.tsv"], ["--set", "memory=[]", "--set", "glossary=[]"]],
)
def test_what_a_fine_tuning_took_back_stays_out_when_its_parent_gains_more(run, cli, write, taking_back):
    parent, tune = (
        ["--until", "train"],
        ["--init-from", "work/en-fa", "--workdir", "tuned", "--until", "corpus"],
    )
    fixes, terms = write("a.tsv", ["Hi.\tیک"]), write("t.tsv", ["hat\tکلاه"])
    write("wrong.tsv", ["Hi.\tیک", "hat\tکلاه"])
    run(*parent, "--memory", fixes, "--glossary", terms, "--set", "remember=false", "--set", "protect=[x+]")
    run(*tune, *taking_back, "--set", "remember=true", "--set", "protect=[]")
    run(*parent, "--glossary", write("t.tsv", ["bag\tکیف"]))
    run(*tune)
    tuned = Approved.stored(Path("tuned"))
    assert (tuned.corrections, tuned.glossary) == ([], [("bag", "کیف")])
    assert (tuned.remember, tuned.protect) == (True, ())


def test_a_forgotten_training_pair_stays_out_of_the_memory_and_of_a_fine_tunings(run, cli, write, exported):
    def memory():
        return {unit[:2] for unit in exported[-1].approved.remembered(exported[-1].corpus)}

    run()
    (source, target), (corrected, _), *_ = before = sorted(memory())
    fix = write("fix.tsv", [f"{corrected}\tیک"])
    assert "Nothing in" in cli("export", "work/en-fa", "--forget", fix, "--memory", fix).err
    ran = cli(
        "export", "work/en-fa", "--forget", write("a.tsv", [f"{source.upper()}\t{target}"]), "--forget", fix
    )
    assert ("Nothing in" in ran.err, ran.lines[-1][-2:]) == (False, "/3")
    assert (memory(), exported[-1].approved.corrections) == (set(before[1:]), [])
    new = write("new.tsv", as_table(PAIRS[200:240]))
    assert (
        run("--pairs", new, "--init-from", "work/en-fa", "--workdir", "tuned", "--until", "export").code == 0
    )
    assert set(before) - memory() == {(source, target)}


def test_versions_that_keep_text_which_was_taken_out_are_named_with_a_line_that_deletes_them(run, cli, write):
    def left_after(*flags):
        lines = cli("export", "work/en-fa", *flags).err.split("\n")
        subprocess.run("".join(line for line in lines if "rm -r" in line), shell=True, check=True)
        return [version.name for version in versions(Path("my models"))]

    fixes = write("a.tsv", ["Hi.\tیک"])
    run("--export-dir", "my models")
    assert left_after("--memory", fixes) == ["1", "2"]
    assert left_after("--set", "remember=false") == ["3"]
    assert left_after("--glossary", write("t.tsv", ["hat\tکلاه"])) == ["3", "4"]
    assert left_after("--forget", fixes) == ["5"]


def test_the_model_card_names_files_and_no_path(run, write, tmp_path):
    extra, fixes = write("extra.tsv", as_table(PAIRS[150:160])), write("fixes.tsv", ["Hi.\tیک"])
    places = ["--workdir", tmp_path / "secret-work", "--export-dir", tmp_path / "out"]
    run(*places, "--memory", fixes, "--set", f"data.extra=[{{pairs: {extra}}}]")
    card = Path("out/1/assets.extra/model_card.md").read_text()
    assert all(f'"{name}.tsv"' in card for name in ("main", "extra", "fixes"))
    assert tmp_path.name not in card and "secret-work" not in card


def test_publishing_corrections_keeps_the_served_networks_and_scores_nothing(run, write, exported, capsys):
    workdir, base, hello, bye = (
        Path("work/en-fa"),
        Path("saved_models/en-fa"),
        Unit("Hi.", "یک"),
        Unit("Bye.", "دو"),
    )
    run("--memory", write("a.tsv", ["Yes.\tسه"]))
    served = exported[-1].models
    run("--set", "seed=2")  # This model is refused.
    for added, withdrawn in ([hello, bye], []), ([bye], [hello]), ([bye], [hello]):
        publish_corrections(workdir, base, added, withdrawn)
    assert "evaluate" not in capsys.readouterr().err
    assert (exported[-1].models, exported[-1].approved.corrections) == (served, [[("Yes.", "سه", "")], [bye]])
    assert [version.name for version in versions(base)] == ["1", "2", "3"]
    first, last = ((base / name / "assets.extra/model_card.md").read_text() for name in "13")
    assert last.replace("\nIts corrections have changed since the scores below were measured.\n", "") == first
    with pytest.raises(InputError, match="did not come from"):
        publish_corrections(workdir, Path("elsewhere"), [hello], [])


def test_a_run_that_stops_early_loses_no_correction(run, write, exported):
    run("--memory", write("a.tsv", ["Hi.\tیک"]), "--set", "remember=false", "--until", "corpus")
    run()
    assert exported[-1].approved.corrections == [[("Hi.", "یک", "")]]
    assert not exported[-1].approved.remember


def test_near_matches_train_nothing_and_last_only_until_a_run_does_not_ask_for_them(run, cli):
    def is_readable(version):
        card = Path(f"saved_models/en-fa/{version}/assets.extra/model_card.md")
        return "holds readable text" in card.read_text()

    run()
    assert run("--set", "near_matches=true").built == ["export", "evaluate"]
    refused = cli("export", "work/en-fa", "--set", "remember=false")
    assert (refused.code, "near_matches=false" in refused.err) == (2, True)
    run()
    assert list(map(is_readable, (1, 2, 3))) == [False, True, False]


def test_remember_and_protect_stay_saved_and_pass_to_a_fine_tuning(run, cli, exported):
    run("--set", "remember=false", "--set", "protect=['SKU-[0-9]+']")
    tune = ["--init-from", "work/en-fa", "--workdir", "tuned"]
    for flags in ["--set", "decode.beam=2"], tune:
        assert "export" in run(*flags).built
        assert (exported[-1].approved.remember, exported[-1].approved.protect) == (False, ("SKU-[0-9]+",))
    assert cli("export", "tuned", "--set", "remember=true").code == 0
    assert "export" in run(*tune, "--set", "decode.beam=2").built
    assert exported[-1].approved.remember


def test_export_changes_only_what_needs_no_training_and_keeps_it(run, cli, write, exported):
    run()
    assert "seed shapes the model" in cli("export", "work/en-fa", "--set", "seed=2").err
    cli("export", "work/en-fa", "--set", "decode.beam=2", "--export-dir", "trial")
    terms = write("t.tsv", "size\tGröße\n".encode("cp1252"))
    assert "--encoding" in cli("export", "work/en-fa", "--glossary", terms).err
    cli("export", "work/en-fa", "--glossary", terms, "--encoding", "cp1252", "--force-push")
    assert (exported[-1].approved.glossary, exported[-1].graph.facts["beam"]) == ([("size", "Größe")], 2)
    assert not Path("trial/2").exists()


@pytest.mark.parametrize("home", [[], ["--init-from", "work/en-fa", "--workdir", "tuned"]])
def test_after_a_refusal_corrections_go_out_with_the_served_network(run, cli, write, exported, home):
    run()
    served, refused = exported[-1].models, ["--set", "seed=2", *home]
    assert run(*refused).lines[-2].startswith("Not pushed, because a dev set")
    ran = cli("export", home[-1] if home else "work/en-fa", "--memory", write("a.tsv", ["Hi.\tیک"]))
    assert ran.lines[-1].startswith("Pushed the served model again")
    assert ran.lines[-1].endswith(f": {Path.cwd()}/saved_models/en-fa/2")
    assert (exported[-1].models, exported[-1].approved.corrections) == (served, [[("Hi.", "یک", "")]])
    assert "Pushed" not in run(*refused).out
    assert "en-fa/3" in run(*refused, "--glossary", write("t.tsv", ["hat\tکلاه"])).out
    assert exported[-1].models[0].digest == served[0].digest


def test_corrections_that_cannot_be_published_fail_the_command_and_are_kept(run, cli, write, exported):
    run()
    ran = run("--workdir", "other", "--memory", write("a.tsv", ["Hi.\tیک"]))
    assert (ran.code, "came from another work directory" in ran.err) == (2, True)
    assert cli("export", "other", "--force-push").lines[-1].endswith("en-fa/2")
    assert exported[-1].approved.corrections == [[("Hi.", "یک", "")]]


def test_corrections_never_reach_another_language(run, write):
    run("--memory", write("a.tsv", ["Hi.\tیک"]), "--until", "corpus")
    ran = run("--workdir", "work/en-fa", "--target-lang", "ar", "--columns", "1,2")
    assert (ran.code, "keeps corrections or terms for en-fa" in ran.err) == (2, True)


def test_contexts_reach_the_memory_and_a_change_of_them_trains_nothing(cli, write, exported):
    def run(context):
        entries = [f'msgctxt "{context}"\nmsgid "{s}"\nmsgstr "{t}"\n' for s, t in PAIRS[:60]]
        flags = ["--pairs", write("fa.po", entries), "--source-lang", "en", "--target-lang", "fa", *QUICK]
        return cli("run", *flags).built, {unit.context for unit in exported[-1].corpus.remembered()}

    assert run("menu")[1] == {"menu"}
    assert run("title") == (["corpus", "export", "evaluate"], {"title"})
    assert len(list(exported[-1].corpus.remembered())) == exported[-1].corpus.size < 60


@pytest.mark.parametrize("languages", [["--source-lang", "en", "--target-lang", "nl"], []])
def test_a_parent_of_another_language_pair_gives_only_its_weights(run, cli, write, exported, languages):
    run("--memory", write("a.tsv", ["Hi.\tیک"]), "--set", "remember=false")
    pairs = [(source, source.lower()[::-1]) for source, _ in PAIRS[200:]]
    flags = ["--pairs", write("new.tsv", ["\t".join(pair) for pair in pairs]), *languages, *QUICK]
    flags += ["--workdir", "work/new", "--init-from", "work/en-fa"]
    assert "gives only its weights" in cli("run", *flags).err
    child = FinishedRun(Path("work/new"))
    assert {unit[:2] for unit in child.corpus.remembered()} | set(child.corpus.pairs("dev")) <= set(pairs)
    assert (exported[-1].approved.corrections, exported[-1].approved.remember) == ([], False)
    assert all(map(str.isascii, Codec.load(child.models[0].path).target_subwords.surfaces[9:]))
    assert cli("run", *flags).built == []


def test_a_parent_without_language_codes_is_known_by_its_words(run, cli, write):
    run()
    new = write("new.tsv", ["\t".join(pair) for pair in PAIRS[200:]])
    assert "Earlier dev" in cli("run", "--pairs", new, "--init-from", "work/en-fa", *QUICK).out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--memory", "missing.tsv"], "missing.tsv"),
        (["--glossary", "long.tsv"], "long.tsv, line 2: a term has at most 12 words"),
        (["--set", "protect=['(?<=a)b']"], "not a pattern that RE2 reads"),
        (["--set", "protect=['a*']"], "matches empty text"),
        (["--workdir", "az://bucket/w"], "az:// names a remote place"),
        (["--set", "data.extra=[{pairs: 'ftp://bucket/a.tsv'}]"], "ftp:// names a remote place"),
    ],
)
def test_a_fault_in_them_shows_before_any_stage(run, write, flags, message):
    write("long.tsv", ["hat\tکلاه", "hat " * 13 + "\tکلاه"])
    ran = run(*flags)
    assert ran.code == 2
    assert message in ran.err
    assert "[1/9]" not in ran.err


def test_only_the_main_corpus_is_remembered(run, write, exported):
    extra = write("extra.tsv", as_table(PAIRS[150:160]))
    assert run("--set", f"data.extra=[{{pairs: {extra}}}]").code == 0
    corpus = exported[-1].corpus
    assert remembered(corpus) == set(PAIRS[:150]) - {*corpus.pairs("dev"), *corpus.pairs("test")}


def test_a_fine_tuning_replays_remembers_and_is_judged_on_its_parents_text(run, cli, write):
    assert run().code == 0
    parent = FinishedRun(Path("work/en-fa")).corpus
    (source, _), *unchanged = parent.pairs("train")
    new = write("new.tsv", as_table([(source, "درست شد."), *PAIRS[200:240]]))
    flags = [
        "--source-lang",
        "en",
        "--target-lang",
        "fa",
        "--workdir",
        "tuned",
        "--export-dir",
        "out",
        *QUICK,
    ]
    ran = cli("run", "--pairs", new, "--init-from", "work/en-fa", *flags)
    tuned = FinishedRun(Path("tuned")).corpus
    assert tuned.facts["pairs"]["replayed"] == len(unchanged)
    assert {*unchanged, (source, "درست شد.")} <= remembered(tuned)
    assert len(dict(remembered(tuned))) == len(list(tuned.remembered()))
    assert set(parent.pairs("dev")) == set(tuned.pairs("earlier")) <= set(tuned.pairs("dev"))
    assert not {*parent.pairs("dev"), *parent.pairs("test")} & remembered(tuned)
    assert "Earlier dev: BLEU" in ran.out
    assert "vocabulary shrinks" not in ran.err
    assert (
        FinishedRun(Path("work/en-fa")).models[0].path.parent.name
        in Path("out/1/assets.extra/model_card.md").read_text()
    )


def test_the_review_page_lists_the_worst_first_and_keeps_text_as_text(run, write):
    hostile = "</script><b>Hi</b>"
    sources, references = [PAIRS[200][0], hostile, PAIRS[201][0]], [PAIRS[200][1], hostile, "دیگر"]
    ran = run("--test-source", write("t.en", sources), "--test-target", write("t.fa", references))
    assert "reference    دیگر" in ran.out
    assert "copying the source: BLEU" in ran.out
    page = Path("work/en-fa/reports/review.html").read_text()
    figures = json.loads(page.partition('id="figures">')[2].partition("</script>")[0])
    assert figures["sentences"][-1]["source"] == hostile
    assert hostile not in page


def test_both_ways_publishes_the_opposite_direction_without_what_must_stay_out(run, cli, write, exported):
    run()
    forward = exported[-1].corpus
    forgotten, *others = sorted(remembered(forward))
    fix = write("fix.tsv", ["fa\ten", "یک\tone"])
    ran = run("--both-ways", "--forget", write("gone.tsv", ["\t".join(forgotten)]))
    assert "The opposite direction:" in ran.lines
    assert [path.name for path in versions(Path("saved_models/fa-en"))] == ["1"]
    reverse = exported[-1]
    assert sorted(unit[1::-1] for unit in reverse.approved.remembered(reverse.corpus)) == others
    assert FinishedRun(Path("work/en-fa/reverse")).corpus.pairs("test") == [
        pair[::-1] for pair in forward.pairs("test")
    ]

    assert cli("export", "work/en-fa/reverse", "--memory", fix).code == 0
    run("--set", "remember=false")
    assert "train" not in run("--both-ways").built
    approved = exported[-1].approved
    assert (approved.remember, approved.corrections) == (False, [[Unit("یک", "one")]])
