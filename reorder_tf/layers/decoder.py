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

    def start(self, memory: tf.Tensor, present: tf.Tensor) -> tuple[Context, tf.Tensor]:
        """What is computed once a sentence, each [batch, ...], and the first state [batch, size]."""
        raise NotImplementedError

    def step(
        self, inputs: tf.Tensor, state: tf.Tensor, context: Context
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Output, attention and next state, each [batch, beam, ...]. A beam shares its sentence's context."""
        raise NotImplementedError

    def advance(
        self, inputs: tf.Tensor, state: tf.Tensor, context: Context, places: Places
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """`step` for a list of hypotheses: everything but the context is [hypotheses, ...]."""
        own = tuple(tf.gather(part, places.sentence) for part in context)
        output, attention, state = self.step(inputs[:, None], state[:, None], own)
        return output[:, 0], attention[:, 0], state[:, 0]

    def compute_output_spec(
        self, inputs: keras.KerasTensor, memory: keras.KerasTensor, present: keras.KerasTensor
    ) -> tuple[keras.KerasTensor, keras.KerasTensor]:
        attention = keras.KerasTensor((*inputs.shape[:2], memory.shape[1]), "float32")
        return keras.KerasTensor(inputs.shape, self.compute_dtype), attention
