"""Weblate's own LibreTranslate class against `reorder-tf serve`. Run it with a Python that has Weblate.

It sets the service up, and then asks for those strings of a catalogue that Weblate masks.
The model must have the catalogue in its memory. Weblate needs no database for this.
"""

import argparse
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
        asked = approved = 0
        for entry in pofile.parsefile(given.catalogue).units:
            unit = unit_of(entry)
            if entry.istranslated() and not entry.hasplural() and service.cleanup_text(unit.source, unit)[1]:
                ((answer,),) = service._translate_sources(*given.languages, [(unit.source, unit)])
                asked += 1
                approved += answer["text"] == entry.target
                if answer["text"] != entry.target:
                    print(f"{unit.source!r} gives {answer['text']!r}, and not {entry.target!r}")
        print(f"{approved} of {asked} strings with placeholders or tags come back as approved.")


if __name__ == "__main__":
    main()
