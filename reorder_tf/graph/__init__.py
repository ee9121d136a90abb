"""The inference graph: raw text to raw text, in TensorFlow ops alone."""
