import json
import random
from pathlib import Path

import pytest

from pipelines.artifacts import Alignment, Corpus
from pipelines.config.data import Data
from pipelines.corpus.example import sentence_pairs
from pipelines.corpus.filtering import WrongPair
from pipelines.corpus.given_text import GivenText
from pipelines.corpus.inheritance import Inheritance
from pipelines.store.workdir import finished
from reorder_tf.data.filtering import FEWEST_PAIRS, Fault, Reason, find_faults, untranslated
from reorder_tf.data.shards import read_shards

CLEAN = sentence_pairs(400)
GERMAN = "Zwölf Boxkämpfer jagen Viktor quer über sämtliche Deiche."
LONG, SHORT = max(CLEAN, key=lambda pair: len(pair[0])), min(CLEAN, key=lambda pair: len(pair[0]))


def shifted(pairs, start, stop, offset):
    moved = [(pairs[n][0], pairs[(n + offset) % len(pairs)][1]) for n in range(start, stop)]
    return [*pairs[:start], *moved, *pairs[stop:]]


NOISY = shifted(CLEAN, 100, 130, 2)
NOISY[9] = LONG[0], SHORT[1]
NOISY[19] = GERMAN, CLEAN[19][1]
NOISY[29] = CLEAN[29][0], CLEAN[29][0]
WRONG = [9, 19, 29, *range(100, 130)]
RIGHT = [pair for n, pair in enumerate(NOISY) if n not in WRONG]


def table(pairs):
    return list(map("\t".join, pairs))


def catalogue(pairs):
    return [f'msgid "{source}"\nmsgstr "{target}"\n' for source, target in dict(pairs).items()]


def run(cli, *flags, until="corpus"):
    ran = cli("run", *flags, "--workdir", "w", "--until", until)
    assert ran.code == 0, ran.err
    return ran, finished(Path("w"), "corpus", Corpus)[0]


def kept(corpus):
    return sorted(pair for split in ("train", "dev", "test") for pair in corpus.pairs(split))


def test_a_clean_corpus_and_a_tiny_one_keep_every_pair():
    assert find_faults(CLEAN) == []
    assert find_faults(NOISY[: FEWEST_PAIRS - 1] * 3) == []


@pytest.mark.parametrize("offset", [1, -3])
def test_a_shift_is_found_though_it_covers_most_of_the_corpus(offset):
    assert find_faults(shifted(CLEAN, 40, 400, offset)) == [Fault(Reason.SHIFTED, range(40, 400))]


def test_a_wrong_pair_does_not_vouch_for_itself():
    """Its lengths agree, and only its own repeats could teach that its words belong together."""
    wrong = (
        "The kind nurse did not wash your green carpet in the library.",
        "آیا راننده دیروز ۱۲ سیب در بازار خرید و کلید قرمز ما را فروخت؟",
    )
    pairs = list(CLEAN)
    pairs[5::40] = [wrong] * 10
    assert find_faults(pairs) == [Fault(Reason.MISALIGNED, range(n, n + 1)) for n in range(5, 400, 40)]


@pytest.mark.parametrize("target", ["{}", "same", "{} {}", "x" * 1900])
def test_sides_without_words_or_variety_condemn_nothing(target):
    assert find_faults([(str(n), target.format(n, n)) for n in range(FEWEST_PAIRS)]) == []


def test_a_word_list_that_teaches_nothing_is_not_taken_for_a_shift():
    draw = random.Random(0)
    words = [
        ["".join(draw.choices(abc, k=draw.randint(3, 12))) for _ in range(600)] for abc in ("abcde", "αβγδε")
    ]
    assert find_faults(list(zip(*words, strict=True))) == []


def test_a_name_that_is_spelt_out_is_in_no_other_language():
    draw, pairs = random.Random(0), list(CLEAN)
    for n in range(0, 400, 25):
        spelt = draw.choices(list(zip("QXZJVK", "قثزجوک", strict=True)), k=14)
        pairs[n] = tuple(" ".join([text, *letters]) for text, *letters in zip(SHORT, *spelt, strict=True))
    assert Reason.FOREIGN not in {fault.reason for fault in find_faults(pairs)}


def test_a_pair_with_its_sides_swapped_is_reported_so():
    pairs = [pair[::-1] if n % 20 == 0 else pair for n, pair in enumerate(CLEAN)]
    assert find_faults(pairs) == [Fault(Reason.SWAPPED, range(n, n + 1)) for n in range(0, 400, 20)]


def test_a_copy_is_wrong_only_if_the_other_pairs_translate_its_words():
    draw = random.Random(0)
    sources = [[*draw.sample("abcdefgh", 5), "status"] for _ in range(300)]
    targets = [[*map(str.upper, words[:-1]), "status"] for words in sources]
    copies = [["status"], ["a", "b", "c"]]
    assert untranslated(sources + copies, targets + copies)[-2:].tolist() == [False, True]
    dialect = [[*words[:-1], "state"] for words in sources]
    assert not untranslated([*sources, ["status"]], [*dialect, ["status"]]).any()


def test_a_run_lists_each_wrong_pair_and_uses_it_nowhere(cli, write):
    write("p.tsv", table([("lonely", ""), *NOISY]))
    ran, corpus = run(cli, "--pairs", "p.tsv")
    assert "Left out 33 pair(s) that look wrong: 30 shifted, 1 misaligned," in ran.err
    assert "Dropped 1 pair(s): blank target." in ran.err
    (listing,) = (line.partition(": ")[2] for line in ran.lines if line.startswith("Pairs that look wrong"))
    lines = Path(listing).read_text().splitlines()
    headings = [
        "p.tsv:11: misaligned",
        "p.tsv:21: in another language",
        "p.tsv:31: copied from the source",
        "p.tsv:102: shifted, from here to p.tsv:131 (30 pairs)",
    ]
    assert [line for line in lines if line[:1].strip()] == headings
    assert lines[1:3] == [f"    {side}" for side in NOISY[9]]
    assert kept(corpus) == sorted(RIGHT)
    assert [unit[:2] for unit in corpus.remembered()] == corpus.pairs("train")

    shown = cli("corpus", "--pairs", "p.tsv", "--filter")
    assert shown.lines == table(RIGHT) and all(heading in shown.err for heading in headings)
    assert len(cli("corpus", "--pairs", "p.tsv").lines) == len(NOISY)

    _, whole = run(cli, "--pairs", "p.tsv", "--set", "filter=false")
    assert kept(whole) == sorted(NOISY)
    assert all(set(corpus.pairs(split)) <= set(whole.pairs(split)) for split in ("train", "dev", "test"))


def test_a_shift_across_the_parts_of_a_long_corpus_is_listed_once(cli, write, monkeypatch):
    monkeypatch.setattr("pipelines.corpus.filtering._PART", 250)
    write("p.tsv", table(shifted(sentence_pairs(550), 230, 280, 1)))
    assert "p.tsv:231: shifted, from here to p.tsv:280" in cli("corpus", "--pairs", "p.tsv", "--filter").err


def test_an_approved_entry_stays_in_the_memory_unless_it_would_answer_the_test(cli, write):
    files = write("a.po", catalogue(NOISY[:25])), write("b.tsv", table(NOISY[25:]))
    given = ["--test-source", write("s", [GERMAN]), "--test-target", write("t", ["x"])]
    ran, corpus = run(cli, "--pairs", *files, *given)
    remembered = {unit[:2] for unit in corpus.remembered()}
    assert remembered - set(corpus.pairs("train")) == {NOISY[9]}
    assert "1 stay in the memory" in ran.err
    tuning = Inheritance(corpus, GivenText(Data(pairs=write("new.tsv", ["new\tنو"]))))
    assert {raw[2:] for raw in tuning.replayed()} == set(corpus.pairs("train"))


@pytest.mark.parametrize(("name", "form"), [("new.tsv", table), ("new.po", catalogue)])
def test_a_wrong_pair_displaces_its_parents_only_if_it_stays_in_the_memory(cli, write, tmp_path, name, form):
    _, parent = run(cli, "--pairs", write("p.tsv", table(CLEAN[:60])))
    doubted, corrected, *others = parent.pairs("train")
    new = GivenText(Data(pairs=write(name, form([(doubted[0], "wrong"), (corrected[0], "better")]))))
    wrong = WrongPair(0, next(new.rows()), Reason.MISALIGNED, 0)
    Inheritance(parent, new).pass_on(tmp_path, {"dev": []}, [wrong])
    inherited = json.loads((tmp_path / "inherited.json").read_bytes())
    assert [tuple(unit[:2]) for unit in inherited] == [doubted] * (form is table) + others


def test_given_splits_are_whole_and_links_follow_their_pairs(cli, write):
    sources, targets = (write(name, side) for name, side in zip("st", zip(*NOISY, strict=True), strict=True))
    given = [f"--{split}-{side}" for split in ("dev", "test") for side in ("source", "target")]
    flags = [word for flag in zip(given, [sources, targets] * 2, strict=True) for word in flag]
    links = write("links", [f"{n % 3}-0" for n in range(len(NOISY))])
    _, corpus = run(cli, "--source", sources, "--target", targets, *flags, "--links", links, until="align")
    assert (corpus.pairs("dev"), corpus.pairs("test"), corpus.pairs("train")) == (NOISY, NOISY, RIGHT)
    rows = read_shards(finished(Path("w"), "align", Alignment)[0].links)
    assert [row["bi"] for row in rows] == [[[n % 3, 0]] for n in range(len(NOISY)) if n not in WRONG]


@pytest.mark.parametrize(
    "script",
    [str.maketrans("bdgkmnprstaeiou", "бдгкмнпрстаеиоу"), str.maketrans("bdgkmnprst", "بدگکمنپرست", "aeiou")],
    ids=["Cyrillic", "without vowels"],
)
def test_a_few_pairs_in_latin_letters_stay(script):
    draw = random.Random(0)

    def word(consonants):
        return "".join(draw.choice(consonants) + draw.choice("aeiou") for _ in range(draw.randint(2, 4)))

    words = [(word("fhjlwx"), word("bdgkmnprst")) for _ in range(400)]
    latin = [map(" ".join, zip(*draw.sample(words, draw.randint(4, 9)), strict=True)) for _ in range(900)]
    pairs = [(one, other.translate(script) if n % 30 else other) for n, (one, other) in enumerate(latin)]
    assert find_faults(pairs) == []
