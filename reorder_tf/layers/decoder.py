"""What the search needs from a decoder."""

import keras
import tensorflow as tf

from reorder_tf.layers.attention import Places

Context = tuple[tf.Tensor, ...]


class Decoder(keras.layers.Layer):
    """`call` reads a whole target. `start` and `step` compute the same, one piece at a time.

    `call` takes embedded pieces [batch, time, width], the memory [batch, source, size] and `present`
    [batch, source]. It returns the output [batch, time, width] and attention [batch, time, source].
    """

    def start(self, memory: tf.Tensor, first: tf.Tensor) -> tuple[Context, tf.Tensor]:
        """What attention needs of each row of `memory`, and each sentence's state, from its `first` row."""
        raise NotImplementedError

    def inputs_of(self, embedded: tf.Tensor) -> tuple[tf.Tensor, ...]:
        """All of a step that follows from the previous piece alone, so that a search can look it up."""
        return (embedded,)

    def step(
        self, inputs: tuple[tf.Tensor, ...], state: tf.Tensor, context: Context, places: Places
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Output, attention and next state. They, the `inputs` and the `state` are [hypotheses, ...]."""
        raise NotImplementedError

    def compute_output_spec(
        self, inputs: keras.KerasTensor, memory: keras.KerasTensor, present: keras.KerasTensor
    ) -> tuple[keras.KerasTensor, keras.KerasTensor]:
        attention = keras.KerasTensor((*inputs.shape[:2], memory.shape[1]), "float32")
        return keras.KerasTensor(inputs.shape, self.compute_dtype), attention
