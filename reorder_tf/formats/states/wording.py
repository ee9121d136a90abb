from reorder_tf.formats.states import words_of  # noqa: F401
