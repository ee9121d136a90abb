"""Model-written corpora. Turkish negates with a suffix, Czech with a prefix and Russian with a particle."""

from itertools import product

from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.text.rule_table import splitter_for

LANGUAGES = "en", "tr", "cs", "ru"
POINTERS = [("this", "bu", "tento", "этот"), ("that", "şu", "tamten", "тот")]
NOUNS = [
    ("file", "dosya", "soubor", "файл"),
    ("document", "belge", "dokument", "документ"),
    ("report", "rapor", "výkaz", "отчёт"),
    ("list", "liste", "seznam", "список"),
    ("form", "form", "formulář", "бланк"),
    ("text", "metin", "text", "текст"),
    ("chart", "grafik", "graf", "график"),
    ("draft", "taslak", "koncept", "черновик"),
]
VERBS = [
    ("saved", "kaydedil", "uložil", "сохранился"),
    ("deleted", "silin", "smazal", "удалился"),
    ("sent", "gönderil", "odeslal", "отправился"),
    ("loaded", "yüklen", "načetl", "загрузился"),
    ("opened", "açıl", "otevřel", "открылся"),
    ("closed", "kapatıl", "zavřel", "закрылся"),
    ("copied", "kopyalan", "zkopíroval", "скопировался"),
    ("printed", "yazdırıl", "vytiskl", "напечатался"),
]
PLAIN = list(product(POINTERS, NOUNS, VERBS))


def words(text):
    return [" " + word for word in text.split()]


def sentence(parts, language, is_negative=False):
    pointer, noun, verb = (part[LANGUAGES.index(language)] for part in parts)
    past, negation = ("dı", "ma") if verb[-2] in "aı" else ("di", "me")
    predicates = {
        "en": f"was {'not' * is_negative} {verb}",
        "tr": f"{verb}{negation * is_negative}{past}",
        "cs": f"se {'ne' * is_negative}{verb}",
        "ru": f"{'не' * is_negative} {verb}",
    }
    return words(f"{pointer} {noun} {predicates[language]}")


def corpus(source, target, negated=PLAIN[::3]):
    rows = [*((parts, False) for parts in PLAIN), *((parts, True) for parts in negated)]
    return [(sentence(parts, source, flag), sentence(parts, target, flag)) for parts, flag in rows]


def lexicon_of(pairs, languages=("en", ""), named=()):
    """By default the second language goes unnamed, so that its negators must be learnt."""
    return Lexicon.learn(pairs, [splitter_for()] * 2, languages, named)
