import random

import pytest
import sacrebleu
from sacrebleu.significance import PairedTest

from reorder_tf.evaluation.scores import bleu, p_values, score

# A reference, a hypothesis with one unit wrong, the tokeniser, and the reference's units.
TEXTS = [
    ("她明天坐火车回家。", "她明天坐汽车回家。", "zh", 9),
    ("わたしはねこがすきです。", "わたしはねこもすきです。", "char", 12),
    ("เขามาจากตลาด", "เขามาจากตลาก", "char", 12),
    ("We saw 北京 from the train", "We saw 北京 from the plane", "13a", 6),
]


@pytest.mark.parametrize(("reference", "hypothesis", "tokenize", "units"), TEXTS)
def test_the_script_chooses_the_tokeniser_and_the_units_of_ter(reference, hypothesis, tokenize, units):
    scores = score([hypothesis], [reference])
    expected = sacrebleu.corpus_bleu([hypothesis], [[reference]], tokenize=tokenize).score
    assert scores["bleu"] == bleu([hypothesis], [reference], "auto") == expected > 0
    assert f"tok:{tokenize}" in scores["signatures"]["bleu"]
    assert scores["ter"] == pytest.approx(100 / units)


def test_pretokenised_text_is_scored_by_its_own_words():
    scores = score(["ねこ も すき です"], ["ねこ が すき です"], "none")
    assert scores["ter"] == 25
    assert "tok:none" in scores["signatures"]["bleu"]


def test_equal_systems_do_not_differ():
    references, system = ["a b c d e", "f g h i j"] * 5, ["a b c d x", "f g h i y"] * 5
    same, better = p_values([system, system, references], references, "auto")
    assert same == {"bleu": 1, "ter": 1, "chrf": 1}
    assert better["bleu"] < 0.01


def test_the_bootstrap_of_ter_over_characters_is_sacrebleus():
    draw = random.Random(2)
    references, *systems = (["".join(draw.choices("天地人山", k=6)) for _ in range(20)] for _ in range(3))
    metric = sacrebleu.TER(normalized=True, asian_support=True)
    test = PairedTest(list(zip("ab", systems, strict=True)), {"": metric}, [references], "bs", 1000)
    ours = p_values([*systems, systems[0]], references, "auto", ["ter"])
    assert ours == [{"ter": pytest.approx(test()[1]["TER"][1].p_value, abs=0.01)}, {"ter": 1}]


def test_ter_over_han_characters_is_sacrebleus():
    draw = random.Random(1)
    texts = ["".join(draw.choices("天地人山水火木金土", k=draw.randrange(16))) for _ in range(40)]
    hypotheses, references = texts[:20], texts[20:]
    theirs = sacrebleu.corpus_ter(hypotheses, [references], normalized=True, asian_support=True)
    assert score(hypotheses, references)["ter"] == theirs.score
