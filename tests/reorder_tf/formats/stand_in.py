"""A translator for tests of formats, and the smallest catalogues."""

import re
import subprocess


def translator(network=None, memory=None):
    """Puts a star before any text that it was not told about. A memory's key is a text, or has a context."""

    def answer(text, context):
        approved = (memory or {}).get((text, context) if context else text)
        translation = approved or (network or {}).get(text, f"*{text.strip()}")
        origin = "memory" if approved else "network"
        return {"status": "ok", "translation": translation, "translations": [translation], "origin": origin}

    return lambda texts, contexts=None, **_: list(map(answer, texts, contexts or [""] * len(texts)))


def msgfmt_errors(path):
    """Fuzzy entries are checked too."""
    ran = subprocess.run(
        ["msgfmt", "--check", "--use-fuzzy", "-o", f"{path}.mo", path], capture_output=True, text=True
    )
    return ran.stderr if ran.returncode else ""


def without_notes(text):
    """A PO or XLIFF file without the notes that we leave for a reviewer."""
    return re.sub(r'# reorder-tf: .*\n|<note from="reorder-tf">.*?</note>', "", text)


def xliff_1(units, target=' target-language="de"'):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" '
        'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:mq="MQXliff" '
        'xmlns:m="http://www.memsource.com/mxlf/2.0" '
        f'version="1.2"><file source-language="en"{target}><body>{units}</body></file></xliff>\n'
    )


def xliff_2(unit, target=' trgLang="de"', attributes=""):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" '
        'xmlns:slr="urn:oasis:names:tc:xliff:sizerestriction:2.0" '
        f'version="2.0" srcLang="en"{target}>'
        f'<file id="f"><unit id="1"{attributes}>{unit}</unit></file></xliff>\n'
    )
