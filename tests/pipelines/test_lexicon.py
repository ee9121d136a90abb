"""From --negators to the lexicon that a work directory keeps."""

from pathlib import Path

import pytest

from pipelines.commands.setting_flags import with_affixes_attached
from pipelines.components.lexicon import lexicon_of
from pipelines.config.reading import read_config
from tests import fakes
from tests.negating import corpus


def test_negation_is_unchecked_until_export_is_told_the_negators(cli, write, monkeypatch):
    fakes.without_networks(monkeypatch)
    sides = (["".join(words).strip() for words in side] for side in zip(*corpus("cs", "tr"), strict=True))
    files = list(map(write, ("a.txt", "b.txt"), sides))
    ran = cli(
        "run",
        "--source",
        files[0],
        "--target",
        files[1],
        "--workdir",
        "w",
        "--set",
        "align.method=fast_align",
    )
    assert "Negation is unchecked" in ran.out
    assert "Negations kept" not in ran.out
    ran = cli("export", "w", "--negators", "-medi", "-madı")
    assert "the source's, learnt from the pairs, are ne-; the target's, as named" in ran.out
    assert "negators: ne-" in Path("w/reports/lexicon.txt").read_text()
    assert "are ne-" in cli("export", "w").out
    assert lexicon_of(Path("w")).negators[0].entries == ("ne-",)
    Path("w/trained/lexicon.json").unlink()
    assert lexicon_of(Path("w")).words.glosses("soubor")[0].word == "dosya"


def test_an_affix_is_not_taken_for_an_option():
    given = ["run", "--negators", "-n't", "-h", "--until", "text", "--negators"]
    assert with_affixes_attached(given) == ["run", "--negators=-n't", "--negators=-h", *given[4:]]


@pytest.mark.parametrize("value", ["[no, -n't]", "no -n't", "no,-n't"])
def test_the_setting_takes_a_list_or_a_line(value):
    assert read_config(None, {}, [f"negators={value}"]).negators == ("no", "-n't")


def test_a_negator_without_a_letter_is_refused(cli):
    ran = cli("run", "--negators", "-")
    assert (ran.code, "is not a word or an affix" in ran.err) == (2, True)
