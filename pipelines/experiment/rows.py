"""The rows of the paper's Tables 2 and 3."""

from typing import Any, NamedTuple

from pipelines.config.run import Config, Member
from reorder_tf.settings import Variant


class Row(NamedTuple):
    meaning: str
    variants: tuple[Variant, ...]
    preorder: dict[str, Any] | None = None

    def config(self, base: Config, seed: int) -> Config:
        return base.model_copy(
            update={
                "ensemble": tuple(Member(variant=variant, seed=seed) for variant in self.variants),
                "preorder": base.preorder.model_copy(update=self.preorder),
            }
        )


SMT, UPPER_BOUND = "smt", "upper-bound"
ROWS = {
    SMT: Row("phrase-based, from Thot", ()),
    "baseline": Row("forward and backward", ("baseline",)),
    "rpl": Row("a third GRU, in the source's order", ("rpl",)),
    "ri": Row("two GRUs on reordered input", ("ri",)),
    "rl": Row("a third GRU, in the predicted order", ("rl",)),
    "rl-hg": Row("rl, trained on the heuristic rules' orders", ("rl",), {"orders": ("hg",), "links": "bi"}),
    "rl-bg": Row("rl, with a BTG from grow-diag-final-and", ("rl",), {"orders": ("bg",), "links": "bg"}),
    "ensemble": Row("baseline, rpl, ri and rl together", ("baseline", "rpl", "ri", "rl")),
    UPPER_BOUND: Row(
        "NOT A RESULT: rl-hg, reading each sentence in the order of its reference",
        ("rl",),
        {"orders": ("hg",), "links": "bi"},
    ),
}
CONTROLS = ("baseline", "rpl")  # What the other rows are tested against.
