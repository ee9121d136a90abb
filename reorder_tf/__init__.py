"""Translation for small corpora, with an encoder that also reads in the target's word order.

The public API is what docs/python.md lists. Everything else may change between releases.
"""

from typing import TYPE_CHECKING

from reorder_tf.errors import InputError

if TYPE_CHECKING:
    from reorder_tf.serving.translator import Translator

__version__ = "0.4.0.dev0"
__all__ = ["InputError", "Translator"]


def __getattr__(name: str) -> object:
    # Importing TensorFlow takes seconds, and most of this package has no use for it.
    if name == "Translator":
        from reorder_tf.serving.translator import Translator

        return Translator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
