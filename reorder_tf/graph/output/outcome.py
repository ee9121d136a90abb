"""What has become of a request's sentences, before its answers are put together."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.graph.memory.recalling import Recalled
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Layout
from reorder_tf.graph.target.sentences import Translations


class Outcome(NamedTuple):
    layout: Layout
    copied: Copied
    recalled: Recalled
    wanted: tf.Tensor  # [sentences] whether the network has translated it
    found: Translations
