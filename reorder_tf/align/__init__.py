"""Word alignment: aligners, link formats and alignment error rate."""

from reorder_tf.align.aligner import align
from reorder_tf.align.links import error_rate

__all__ = ["align", "error_rate"]
