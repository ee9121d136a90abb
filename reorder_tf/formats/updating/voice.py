"""What a project's approved translations have in common: a form of address, and one word for each term."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from reorder_tf.formats.placeholders import without_placeholders
from reorder_tf.lexicon.stems import STEM_LETTERS
from reorder_tf.lexicon.word_table import WordTable
from reorder_tf.text.languages import base_code
from reorder_tf.text.rules import Splitter

_LEAST_USES, _LEAST_ENTRIES = 2, 3  # For a usual word, and for a rule. Fewer may agree by chance.
_LEAST_SHARE_OF_ADDRESS, _LEAST_SHARE_OF_TERM, _LEAST_SHARE_OF_USUAL = 0.8, 0.9, 0.5
_SHORTEST_WORD, _LONGEST_ENDING = 4, 2  # In letters. Shorter words are mostly grammar.

# For each language, its familiar and its polite form of address, with the words that show each.
_ADDRESS = {
    "de": {
        "du": r"(?i:du|dich|dir|dein(?:e[mnrs]?|s)?|gib|klicke|wähle"
        r"|bitte (?:versuche|bestätige|melde|(?:über)?prüfe|verwende|(?:be)?nutze|kontaktiere|warte))",
        "Sie": r"Ihnen|Ihre[mnrs]?|Ihr(?! [a-zäöü]+t\b| seid)|(?<=[\w,] )Sie|Sie (?:sind|\w+en)",
    },
    "fr": {"tu": r"(?i:tu|toi|te|ton|ta|tes)", "vous": r"(?i:vous|votre|vos|veuillez)"},
    "es": {"tú": r"(?i:tú|tus?|ti|te|contigo|tuy[oa]s?|puedes|tienes|quieres)", "usted": r"(?i:usted|ud\.)"},
    "it": {"tu": r"(?i:tu|ti|tu[oae]|tuoi|puoi|vuoi)", "Lei": r"(?<=\w )(?:Lei|Su[oae]|Suoi)"},
    "nl": {"je": r"(?i:je|jij|jouw?)", "u": r"(?i:u|uw)"},
    "ru": {"ты": r"(?i:ты|теб[яе]|тобой|тво[йяёеию]\w*)", "вы": r"(?i:вы|вас|вами?|ваш\w*)"},
    "uk": {"ти": r"(?i:ти|тебе|тобі|тобою|твій|тво[яєїю]\w*)", "ви": r"(?i:ви|вас|вами?|ваш\w*)"},
    "cs": {"ty": r"(?i:tě|tebe|tobě|jsi|tvůj|tv[áéý]\w*|tvoj\w+)", "vy": r"(?i:vy|vás|vám|jste|váš|vaš\w+)"},
    "tr": {"sen": r"(?i:sen|sen(?:i|in|den)|sana)", "siz": r"(?i:siz|siz(?:i|in|e|den))"},
    "fa": {"تو": "تو|خودت", "شما": "شما|خودتان"},
    "zh": {"你": r"\w*你\w*", "您": r"\w*您\w*"},
}


class Term(NamedTuple):
    """A source word, and the word that the project has for it."""

    word: str
    translation: str

    def is_in(self, text: str) -> bool:
        """Whether a text has the translation, with any ending, or as part of a compound."""
        stem = self.translation[: max(STEM_LETTERS, len(self.translation) - _LONGEST_ENDING)]
        return stem.lower() in text.lower()

    def is_left_in(self, text: str) -> bool:
        """Whether a text has the source word itself, outside its placeholders."""
        return self.word.lower() in re.findall(r"\w+", without_placeholders(text).lower())


class Voice:
    """Learns from approved `pairs`, with a splitter for each side. `language` is the target."""

    def __init__(
        self, pairs: Sequence[tuple[str, str]], splitters: Sequence[Splitter], language: str
    ) -> None:
        self._splitter, self._language = splitters[0], language
        forms = Counter(form for _, target in pairs for form in forms_of_address(target, language))
        least = max(_LEAST_ENTRIES, _LEAST_SHARE_OF_ADDRESS * forms.total())
        self._address = next((form for form, count in forms.items() if count >= least), "")
        words = [(splitters[0].words(source), splitters[1].words(target)) for source, target in pairs]
        self._table = WordTable.learn(words, splitters)
        translations = defaultdict(list)  # By source token, those of all the entries that have it.
        for (source, _), (_, target) in zip(words, pairs, strict=True):
            for token in set(self._splitter.normalized(source)):
                translations[token].append(target)
        self._terms: dict[str, Term] = {}  # For each word that the project translates, its usual way.
        self._settled: set[Term] = set()  # Those for which it has hardly any other.
        for token, targets in translations.items():
            if len(token) >= _SHORTEST_WORD and (glosses := self._table.glosses(token)):
                term = Term(self._table.written[0][token], glosses[0].word)
                uses = sum(map(term.is_in, targets))
                is_usual = uses >= max(_LEAST_USES, _LEAST_SHARE_OF_USUAL * len(targets))
                if is_usual and not any(map(term.is_left_in, targets)):
                    self._terms[token] = term
                is_settled = uses >= max(_LEAST_ENTRIES, _LEAST_SHARE_OF_TERM * len(targets))
                if is_settled and len(term.translation) > _SHORTEST_WORD:
                    self._terms[token] = term
                    self._settled.add(term)

    def glosses(self, phrase: str) -> list[str]:
        """The words that the project has used for a phrase's one long word, the commonest first."""
        tokens = self._splitter.normalized(self._splitter.words(phrase))
        tokens = [token for token in tokens if len(token) >= _SHORTEST_WORD]
        return [gloss.word for gloss in self._table.glosses(tokens[0])] if len(tokens) == 1 else []

    def missing_terms(self, source: str, translation: str) -> list[Term]:
        """The settled terms that it translates in another way, and other terms that it leaves as they are."""
        tokens = dict.fromkeys(self._splitter.normalized(self._splitter.words(source)))
        terms = (self._terms[token] for token in tokens if token in self._terms)
        lacking = (term for term in terms if not term.is_in(translation))
        return [term for term in lacking if term in self._settled or term.is_left_in(translation)]

    def objections(self, source: str, translation: str) -> list[str]:
        """A warning for each way in which a translation goes against the project."""
        forms = forms_of_address(translation, self._language)
        others = [form for form in forms if form != self._address] if self._address else []
        return [
            *(f"says “{form}”, but the project says “{self._address}”" for form in others),
            *["mixes two forms of address"] * (len(forms) > 1 and not self._address),
            *(
                f"the project translates “{term.word}” as “{term.translation}”"
                for term in self.missing_terms(source, translation)
            ),
        ]


def forms_of_address(text: str, language: str) -> list[str]:
    """Such as `du` and `Sie`. There are none in a language that our table lacks."""
    words, forms = without_placeholders(text), _ADDRESS.get(base_code(language), {})
    return [form for form, pattern in forms.items() if re.search(rf"\b(?:{pattern})\b", words)]
