import pytest

from pipelines.reports.verdict import reader_lines, verdict

SHARES = {"exact": 0.6, "usable": 0.9, "warned": 0.12, "unwarned": 0.03}
GOOD = {
    "name": "a-b",
    "pairs": {"train": 20_000},
    "baselines": {"copy": {"chrf": 20}, "nearest": {"chrf": 40}},
    "network_scores": {"test": {"bleu": 50, "chrf": 70}},
    "usability": SHARES,
    "negations": {"kept": 48, "total": 50},
    "negators": "Negators: those listed.",
    "checks_negation": True,
    "models": [{"history": [{}] * 4, "plan": {"epochs": 20}}],
}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, "is good"),
        ({"unfamiliar": {"chrf": 51.8}}, "least like the corpus, which is 51.8."),
        ({"negations": None}, "is good"),
        (
            {"network_scores": {"test": {"bleu": 50, "chrf": 42}}},
            "poor: it does little or no better than the nearest training sentence. Next, check",
        ),
        (
            {"network_scores": {"test": {"bleu": 12, "chrf": 50}}, "pairs": {"train": 3_000}},
            "poor: expect most of its translations to be wrong. Next, add pairs: it has 3,000",
        ),
        ({"usability": SHARES | {"exact": 0.3}}, "gives drafts, since too few are exactly right"),
        ({"usability": SHARES | {"usable": 0.6}}, "gives drafts, since too few are usable"),
        ({"usability": SHARES | {"unwarned": 0.1}}, "gives drafts, since too many are wrong with no warning"),
        ({"usability": SHARES | {"warned": 0.5}}, "gives drafts, since too many have a warning"),
        ({"negations": {"kept": 40, "total": 50}}, "gives drafts, since it loses negations"),
    ],
)
def test_a_high_score_alone_is_not_good(change, words):
    assert words in verdict(GOOD | change)


def test_it_says_when_a_time_limit_cut_training_short():
    cut = GOOD | {"models": [GOOD["models"][0] | {"cut_short": True}]}
    assert "time limit cut training short, in epoch 4 of 20" in verdict(cut)
    assert "time limit" not in verdict(GOOD)


def test_the_figures_behind_it_are_shown():
    shares, negations = reader_lines(GOOD)
    assert all(f"{share:.0%}" in shares for share in SHARES.values())
    assert "48 of 50" in negations
    assert "not measured" in reader_lines(GOOD | {"negations": None})[1]
