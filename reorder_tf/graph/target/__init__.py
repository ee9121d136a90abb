"""From a sentence's pieces to its translations: the search, their text, and the evidence about them."""
