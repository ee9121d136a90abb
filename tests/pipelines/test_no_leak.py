"""What a run with the default settings publishes."""

from pathlib import Path

from pipelines.corpus.example import sentence_pairs
from reorder_tf import Translator
from tests import fakes

PLANTED = "The doctor owes Quillfeather a zorblax.", "دکتر به زرافشانک یک قلمبک بدهکار است."
RARE = "Quillfeather", "zorblax", "زرافشانک", "قلمبک"


def test_no_published_file_holds_a_training_sentence_or_a_rare_word(cli, write, monkeypatch):
    fakes.without_steps(monkeypatch)
    *pairs, held = sentence_pairs(41)
    flags = []
    for prefix, rows in ("--", [*pairs, PLANTED]), ("--dev-", [held]), ("--test-", [held]):
        for flag, language, lines in zip(
            ("source", "target"), ("en", "fa"), zip(*rows, strict=True), strict=True
        ):
            flags += [prefix + flag, write(f"{prefix.strip('-')}text.{language}", lines)]
    assert cli("run", *flags).code == 0
    files = b"".join(path.read_bytes() for path in Path("saved_models").rglob("*") if path.is_file()).lower()
    secrets = [*RARE, *PLANTED, *(text for pair in pairs for text in pair)]
    assert [text for text in secrets if text.lower().encode() in files] == []
    assert Translator.load("saved_models/en-fa").translate(PLANTED[:1]) == [PLANTED[1]]
