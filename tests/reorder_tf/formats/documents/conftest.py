import pytest

from reorder_tf.formats.documents.registry import read_document


@pytest.fixture
def asked(write):
    """The texts that a model would get."""
    return lambda name, content: [one.text for one in read_document(write(name, content)).passages]


@pytest.fixture
def translated(fill):
    """The filled file's text. A passage that `network` lacks gets a star."""

    def translated(name, content, network=None, target="de"):
        return fill(name, content, ("en", target), network=network).read_bytes().decode()

    return translated
