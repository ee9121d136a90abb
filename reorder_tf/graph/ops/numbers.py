"""Writes the source's numbers with the target's digits and separators."""

import regex
import tensorflow as tf

from reorder_tf.graph.ops.text import matches, rewrite
from reorder_tf.text.numbers import ASCII_DIGITS, to_ascii_digits
from reorder_tf.text.rules import BINDER, TextRules

_DECIMAL, _GROUP = "\x01", "\x02"


def is_amount(numbers: tf.Tensor, source: TextRules) -> tf.Tensor:
    """Whether a number's separators are those of one amount. A date's, a time's or an address's are not."""
    decimal, group = _separators(source)
    whole = rf"\p{{Nd}}{{1,3}}(?:[{group}{BINDER}]\p{{Nd}}{{2,3}})*[{group}{BINDER}]\p{{Nd}}{{3}}"
    fraction = rf"{decimal}\p{{Nd}}+"
    other = rf"[^\p{{Nd}}.,{group}٫]*"
    amount = rf"{other}(?:{whole}(?:{fraction})?|\p{{Nd}}*{fraction}){other}"
    either_of_range = rf"{amount}(?:-(?:{amount}|\p{{Nd}}+{other}))?|{other}\p{{Nd}}+-{amount}"
    return matches(numbers, either_of_range)


def in_target_form(numbers: tf.Tensor, amounts: tf.Tensor, source: TextRules, target: TextRules) -> tf.Tensor:
    """Only `amounts` change their separators. A space between groups is right in any language, and stays."""
    decimal, group = _separators(source)
    plain = rewrite(numbers, to_ascii_digits())
    has_other_digits = target.digits != ASCII_DIGITS
    marks = ((decimal, _DECIMAL), (f"[{group}]", _GROUP))
    back = (
        (f"(^|[^0-9]){_DECIMAL}", r"\1" + ("." if target.decimal in ("", ".") else f"\x03{_DECIMAL}")),
        ("\x03", "0"),
        (_DECIMAL, target.decimal or source.decimal or "."),
        (_GROUP, target.group or source.group or ","),
    )
    converted = tf.where(amounts, rewrite(plain, (*marks, *back)), plain)
    signs = () if has_other_digits else (("٫", "."), ("٬", ","), ("٪", "%"))
    digits = tuple(zip(ASCII_DIGITS, target.digits, strict=True)) if has_other_digits else ()
    return rewrite(converted, (*signs, *digits, (BINDER, " ")))


def _separators(source: TextRules) -> tuple[str, str]:
    """A pattern for the decimal point, and the inside of a character class for the mark between groups."""
    group = source.group if regex.fullmatch(r"\P{Zs}", source.group) else ""
    return f"[{source.decimal}٫]", f"{group}٬"
