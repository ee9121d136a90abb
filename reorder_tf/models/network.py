"""What all kinds of network have in common."""

from typing import NamedTuple

import keras
import tensorflow as tf

from reorder_tf.layers import Reading

ENCODER = "encoder"
HINTS = "hints"  # The name of the layer that lets a network read hints.


class SourceInputs(NamedTuple):
    """A field's name is its key among the network's inputs. A feature that a network lacks is None."""

    source: tf.Tensor  # [batch, source] piece ids, closed by END
    order: tf.Tensor  # [batch, source] their positions, in the target's order
    vectors: tf.Tensor | None = None  # [batch, source, width] a pretrained encoder's, of each piece's word

    @classmethod
    def symbolic(cls, vector_width: int = 0) -> "SourceInputs":
        vectors = keras.Input((None, vector_width), dtype="int8", name="vectors") if vector_width else None
        return cls(ids_input("source"), ids_input("order"), vectors)

    def by_name(self) -> dict[str, tf.Tensor]:
        return {name: values for name, values in self._asdict().items() if values is not None}


def takes_hints(network: keras.Model) -> bool:
    """Whether its `source` may hold the factors of text/subwords.py."""
    return any(layer.name == HINTS for layer in network.layers)


def reads_order(network: keras.Model) -> bool:
    """Whether its `order` reaches a GRU. If not, it needs no preorderer."""
    readings = (layer for layer in network.get_layer(ENCODER).layers if isinstance(layer, Reading))
    return any(tensor.name == "order" for layer in readings for tensor in layer.input)


def ids_input(name: str) -> keras.KerasTensor:
    return keras.Input((None,), dtype="int32", name=name)
