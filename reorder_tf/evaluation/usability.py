"""What a reader gets from some translations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reorder_tf.evaluation.calibration import sentence_chrf

USABLE_CHRF = 0.6  # From here on, mending a translation is mostly a matter of a word or two.


class Usability(NamedTuple):
    """Shares of all translations."""

    exact: float
    usable: float  # The exact ones too.
    warned: float
    unwarned: float  # Neither usable nor warned of.


def usability(translations: Sequence[str], references: Sequence[str], warnings: Sequence[str]) -> Usability:
    exact = np.array(
        [ours.strip() == theirs.strip() for ours, theirs in zip(translations, references, strict=True)]
    )
    usable = exact | (sentence_chrf(translations, references) >= USABLE_CHRF)
    warned = np.array(list(map(bool, warnings)))
    return Usability(*(float(flags.mean()) for flags in (exact, usable, warned, ~usable & ~warned)))
