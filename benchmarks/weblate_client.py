"""Weblate's own LibreTranslate class against `reorder-tf serve`. Run it with a Python that has Weblate.

It sets the service up, and then asks for those strings of a catalogue that Weblate masks.
The model must have the catalogue in its memory. Weblate needs no database for this.
"""

import argparse
from collections import defaultdict
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import Mock

import django
from django.conf import settings
from translate.storage.pypo import pofile
from weblate import settings_example


def start_weblate(folder: str) -> None:
    defaults = {name: value for name, value in vars(settings_example).items() if name.isupper()}
    caches = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    ours = {"DATABASES": {}, "CACHES": caches, "LOGGING": {}, "DATA_DIR": folder, "CACHE_DIR": folder}
    settings.configure(**defaults | ours | {"SECRET_KEY": "unused"})
    django.setup()


def unit_of(entry: Any) -> Mock:
    """What Weblate's checks read of a string, to find its placeholders."""
    from weblate.checks.flags import Flags

    flags = Flags(*(line.removeprefix("#,").strip() for line in entry.typecomments))
    source = str(entry.source)
    return Mock(source=source, all_flags=flags, get_effective_source_plurals=lambda: [source])


def report(service: Any, entries: list[Any], languages: list[str]) -> None:
    """`Add %s` and `Add %(name)s` are the same request, so no service can give each its own translation."""
    by_request = defaultdict(list)
    for entry in entries:
        if entry.istranslated() and not entry.hasplural():
            masked, markers = service.cleanup_text(str(entry.source), unit_of(entry))
            if markers:
                by_request[masked].append(entry)
    for name, are_alike in ("look like another once masked", True), ("are unique once masked", False):
        some = [entry for alike in by_request.values() if (len(alike) > 1) == are_alike for entry in alike]
        answers = service._translate_sources(*languages, [(str(e.source), unit_of(e)) for e in some])
        approved = sum(answer["text"] == entry.target for (answer,), entry in zip(answers, some, strict=True))
        print(f"Of {len(some)} strings with placeholders that {name}, {approved} come back as approved.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("catalogue", help="A PO file.")
    parser.add_argument("languages", nargs=2, metavar="LANGUAGE")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        start_weblate(folder)
        from weblate.machinery.libretranslate import LibreTranslateTranslation

        service = LibreTranslateTranslation({"url": given.url, "key": ""})
        service.validate_settings()
        assert service.is_supported(*given.languages)
        print("Weblate accepts the service.")
        report(service, pofile.parsefile(given.catalogue).units, given.languages)


if __name__ == "__main__":
    main()
