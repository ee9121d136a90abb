"""What the search needs from a decoder."""

import keras
import tensorflow as tf

Context = tuple[tf.Tensor, ...]


class Decoder(keras.layers.Layer):
    """`call` reads a whole target. `start` and `step` compute the same, one piece at a time."""

    def start(self, memory: tf.Tensor, present: tf.Tensor) -> tuple[Context, tf.Tensor]:
        """What is computed once a sentence, each [batch, ...], and the first state [batch, size]."""
        raise NotImplementedError

    def step(
        self, inputs: tf.Tensor, state: tf.Tensor, context: Context
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Output, attention and next state, each [batch, beam, ...]. A beam shares its sentence's context."""
        raise NotImplementedError

    def compute_output_spec(
        self, inputs: keras.KerasTensor, memory: keras.KerasTensor, present: keras.KerasTensor
    ) -> tuple[keras.KerasTensor, keras.KerasTensor]:
        attention = keras.KerasTensor((*inputs.shape[:2], memory.shape[1]), "float32")
        return keras.KerasTensor(inputs.shape, self.compute_dtype), attention
