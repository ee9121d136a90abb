"""The frozen pretrained encoder, and the steps of a translation that use it."""
