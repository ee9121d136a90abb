"""From evidence to a verdict. The cleaner a corpus is, the more it takes to condemn one of its pairs."""

import numpy as np

_STEPS, _FIRST_SHARE, _MOST_SHARE = 20, 0.02, 0.3
_PRIOR_PAIRS = 1000  # Right ones, so that a small corpus, whose evidence is poor, is spared.
_LIKELY = 0.7  # The right pairs that look wrong are those with rare words, which teach most.


def is_likely(log_ratios: np.ndarray) -> np.ndarray:
    """Where a fault is likely, given how well it explains each pair. EM finds its share."""
    share = _FIRST_SHARE
    for _ in range(_STEPS):
        chances = np.exp(-np.logaddexp(0, np.log((1 - share) / share) - log_ratios))
        share = min((chances.sum() + 1) / (len(chances) + _PRIOR_PAIRS), _MOST_SHARE)
    return chances > _LIKELY
