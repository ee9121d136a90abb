from reorder_tf.formats.states import *  # noqa: F403
