"""Dropout that draws a byte for each value. Keras's draws four, which takes a tenth of a CPU step."""

import keras
import tensorflow as tf

_LEVELS = 256


@keras.saving.register_keras_serializable("reorder_tf")
class ByteDropout(keras.layers.Dropout):
    """`Dropout` with its rate rounded down to a 256th."""

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        dropped = int(self.rate * _LEVELS)
        if not training or not dropped:
            return inputs
        size = tf.size(inputs)
        seed = tf.cast(self.seed_generator.next(), tf.int32)
        drawn = tf.random.stateless_uniform([(size + 3) // 4], seed, None, None, tf.int32)
        levels = tf.reshape(tf.reshape(tf.bitcast(drawn, tf.uint8), [-1])[:size], tf.shape(inputs))
        factors = tf.cast(levels >= dropped, tf.float32) * (_LEVELS / (_LEVELS - dropped))
        return inputs * tf.cast(factors, inputs.dtype)
