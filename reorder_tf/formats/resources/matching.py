from reorder_tf.formats.resources.files import matched_entries  # noqa: F401
