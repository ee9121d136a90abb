"""The built-in example: a synthetic English-Persian corpus from a small, model-written grammar.

Persian puts the verb last, the adjective after its noun and the possessor after that.
"""

import random
from pathlib import Path

from pipelines.config.data import Data
from reorder_tf.runtime.storage import atomic

Phrase = tuple[str, str]  # English, Persian
PAIRS = 4000
_ZWNJ = "\u200c"


def _table(text: str) -> list[list[str]]:
    return [entry.split() for entry in text.split(",")]


_PEOPLE = _table(
    "teacher معلم, doctor دکتر, child کودک, farmer کشاورز, neighbour همسایه, driver راننده, cook آشپز,"
    "engineer مهندس, nurse پرستار, painter نقاش, writer نویسنده, guest مهمان"
)
_THINGS = _table(
    "book کتاب, letter نامه, apple سیب, car ماشین, key کلید, bag کیف, flower گل, table میز, picture عکس,"
    "shirt پیراهن, carpet فرش, lamp چراغ, map نقشه, ticket بلیت, hat کلاه, pencil مداد"
)
_PLACES = _table(
    "garden باغ, school مدرسه, market بازار, city شهر, room اتاق, library کتابخانه, street خیابان"
)
_PERSON_TRAITS = _table("young جوان, old پیر, kind مهربان, tired خسته, happy خوشحال, clever باهوش")
_THING_TRAITS = _table(
    "big بزرگ, small کوچک, red قرمز, white سفید, new جدید, green سبز, cheap ارزان, heavy سنگین"
)
_OWNERS = _table("my من, your تو, our ما, her او")
_PRONOUNS = _table("I من م, you تو ی, we ما یم, they آنها ند")
# Plain and past forms in English, then the Persian present and past stems.
_VERBS = _table(
    "see saw بین دید, buy bought خر خرید, sell sold فروش فروخت, want wanted خواه خواست, take took بر برد,"
    "get got گیر گرفت, send sent فرست فرستاد, wash washed شوی شست"
)
_PRESENT_TIMES, _PAST_TIMES = _table("today امروز, now حالا"), _table("yesterday دیروز, again دوباره")
_PERSIAN_DIGITS = str.maketrans("0123456789", "۰۱۲۳۴۵۶۷۸۹")


def write_corpus(directory: Path) -> Data:
    """Writes the example's two files into `directory`, unless they are there."""
    data = Data(source=directory / "synthetic.en", target=directory / "synthetic.fa")
    for name, lines in zip(
        ("synthetic.en", "synthetic.fa"), zip(*sentence_pairs(PAIRS), strict=True), strict=True
    ):
        if not (directory / name).exists():
            with atomic(directory / name) as partial:
                partial.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return data


def sentence_pairs(count: int) -> list[Phrase]:
    """The example's first `count` pairs, which are always the same."""
    draw = random.Random(0)
    return [_sentence(draw) for _ in range(count)]


def _noun_phrase(draw: random.Random, nouns: list[list[str]], traits: list[list[str]]) -> Phrase:
    noun = draw.choice(nouns)
    trait = draw.choice(traits) if draw.random() < 0.5 else ["", ""]
    owner = draw.choice(_OWNERS) if draw.random() < 0.3 else ["the", ""]
    return _spaced(owner[0], trait[0], noun[0]), _spaced(noun[1], trait[1], owner[1])


def _object(draw: random.Random) -> Phrase:
    if draw.random() < 0.15:
        number, (english, persian) = str(draw.randint(2, 99)), draw.choice(_THINGS)
        return f"{number} {english}s", f"{number.translate(_PERSIAN_DIGITS)} {persian}"
    english, persian = _noun_phrase(draw, _THINGS, _THING_TRAITS)
    return english, f"{persian} را"


def _sentence(draw: random.Random) -> Phrase:
    past, mood = draw.random() < 0.5, draw.choice(("plain", "plain", "negative", "question"))
    third_person = draw.random() < 0.7
    ending = "" if past else "د"
    *subject, ending = (
        (*_noun_phrase(draw, _PEOPLE, _PERSON_TRAITS), ending) if third_person else draw.choice(_PRONOUNS)
    )
    plain, past_form, present_stem, past_stem = draw.choice(_VERBS)
    thing = _object(draw)
    place = (
        [f"{word} {name}" for word, name in zip(("in the", "در"), draw.choice(_PLACES), strict=True)]
        if draw.random() < 0.5
        else ["", ""]
    )
    time = draw.choice(_PAST_TIMES if past else _PRESENT_TIMES) if draw.random() < 0.4 else ["", ""]

    helper = "did" if past else "does" if third_person else "do"
    present_form = plain + ("es" if plain.endswith("sh") else "s") * third_person
    opening = {
        "plain": f"{subject[0]} {past_form if past else present_form}",
        "negative": f"{subject[0]} {helper} not {plain}",
        "question": f"{helper} {subject[0]} {plain}",
    }[mood]
    english = _spaced(opening, thing[0], place[0], time[0]) + ("?" if mood == "question" else ".")
    verb = "ن" * (mood == "negative") + (past_stem if past else f"می{_ZWNJ}{present_stem}") + ending
    persian = _spaced(subject[1], time[1], thing[1], place[1], verb)
    return english[0].upper() + english[1:], f"آیا {persian}؟" if mood == "question" else f"{persian}."


def _spaced(*parts: str) -> str:
    return " ".join(filter(None, parts))
