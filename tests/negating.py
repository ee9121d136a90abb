"""A corpus whose made-up target language negates its verb with one of two suffixes."""

from itertools import product

NOUNS = {"page": "sapa", "file": "doya", "user": "kuli", "link": "bago", "form": "yapi", "note": "noto"}
AUXILIARIES = ("was", "is", "got", "seems")
STEMS = {"saved": "kayt", "moved": "tash", "sent": "yoll", "shown": "gost", "locked": "kilit", "used": "kull"}


def words(text):
    return [" " + word for word in text.split()]


def sentence(noun, auxiliary, verb, is_negative=False):
    suffix = ("me" if len(verb) % 2 else "ma") * is_negative + "di"
    return words(f"{noun} {auxiliary} {'not' * is_negative} {verb}"), words(
        f"{NOUNS[noun]} {STEMS[verb]}{suffix}"
    )


PLAIN = list(product(NOUNS, AUXILIARIES, STEMS))
CORPUS = [sentence(*parts) for parts in PLAIN] + [sentence(*parts, True) for parts in PLAIN[::5]]
