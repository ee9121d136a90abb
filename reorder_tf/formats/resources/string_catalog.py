"""Xcode's string catalogs (.xcstrings), which hold all of an app's languages and a state for each text."""

from collections.abc import Iterator
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.messages.plurals import CATEGORIES
from reorder_tf.formats.resources.json_tree import JsonTree, Node
from reorder_tf.formats.resources.texts import Key, Steps, Text, origins

NEW, NEEDS_REVIEW, TRANSLATED = "new", "needs_review", "translated"  # The states of a text.
_UNIT = "stringUnit"


class StringCatalog:
    """A key's steps are the entry's name, and the way from its localization to a unit or a plural."""

    def __init__(self, path: Path, encoding: str, content: bytes | None = None) -> None:
        self.path, self._tree = path, JsonTree(path, encoding, content)
        self.source_language = self._tree.root.text_at("sourceLanguage")
        strings = self._tree.root.at("strings")
        if not (self.source_language and strings and strings.written == "{"):
            raise InputError(f"{path} is no string catalog: it lacks `sourceLanguage` or `strings`.")
        self._strings = strings.members
        self._find_sources()

    @property
    def languages(self) -> list[str]:
        """Those that it is translated into, as it writes them."""
        found = (entry.at("localizations") for entry in self._entries.values())
        names = dict.fromkeys(language for node in found if node for language in node.members)
        return [str(language) for language in names if language != self.source_language]

    def translations(self, language: str) -> dict[Key, Text]:
        """Xcode copies the source into a unit that it calls new, and here that is blank."""
        texts = {key: text for name in self._entries for key, text in self._texts(name, language).items()}
        return {
            key: text._replace(text="") if self._is_copy(key, text, language) else text
            for key, text in texts.items()
        }

    def state(self, key: Key, language: str) -> str:
        return self._tree.root.text_at(*_steps_of(key, language), "state")

    def entries(self) -> Iterator[Entry]:
        """The translations into every language."""
        for language in self.languages:
            targets, languages = self.translations(language), (self.source_language, language)
            for key, origin in origins(self.sources, language, targets).items():
                if key in targets:
                    source, (line, target) = self.sources[origin].text, targets[key]
                    needs_review = self.state(key, language) != TRANSLATED
                    yield Entry(line, languages, source, target, needs_review, key.context(source))

    def follow(self, new: "StringCatalog") -> tuple[int, int, int]:
        """Takes over another catalog's sources as Xcode would. Counts the new, changed and stale entries."""
        tree, way = self._tree, ("localizations", self.source_language)
        added = [name for name in new._entries if name not in self._entries]
        stale = [name for name in self._entries if name not in new._entries]
        changed = [
            name
            for name in new._entries
            if name in self._strings and self._source_texts(name) != new._source_texts(name)
        ]
        for name in added:
            old, entry = self._strings.get(name), new._strings[name].value
            translations = old and old.at("localizations")
            tree.add(
                ("strings", name), entry | {"localizations": translations.value} if translations else entry
            )
        for name in changed:
            for steps, node in self._strings[name].strings():
                if steps[-2:] == (_UNIT, "state") and node.text == TRANSLATED:
                    tree.set_text(node, NEEDS_REVIEW)
            source = new._strings[name].at(*way)
            tree.add(("strings", name, *way), source.value if source else {})
        for name in stale:
            tree.add(("strings", name, "extractionState"), "stale")
        self._find_sources()
        return len(added), len(changed), len(stale)

    def put(self, key: Key, language: str, text: str, state: str) -> None:
        """Raises ValueError if the entry is not laid out as Xcode does it."""
        tree, steps = self._tree, _steps_of(key, language)
        if not tree.root.at(*steps[:4]):
            # A copy of the source's has its substitutions' numbers and types, in their places.
            source = tree.root.at(*steps[:3], self.source_language)
            others = tree.root.at(*steps[:3])
            later = [name for name in (others.members if others else ()) if str(name) > language]
            tree.add(steps[:4], source.value if source else {}, later)
            for way, node in (tree.root.at(*steps[:4]) or Node(0, "", "", "", "")).strings():
                if way[-2:] == (_UNIT, "state"):
                    tree.set_text(node, NEW)
        if key.form and not tree.root.at(*steps[:-1]):
            tree.add(steps[:-1], {}, [form for form in sorted(CATEGORIES) if form > key.form])
        tree.add(steps, {"state": state, "value": text})

    def saved(self) -> bytes:
        return self._tree.saved()

    def _find_sources(self) -> None:
        self._entries = {
            name: entry
            for name, entry in self._strings.items()
            if not ((wanted := entry.at("shouldTranslate")) and wanted.value is False)
            and entry.text_at("extractionState") != "stale"
        }
        self.sources: dict[Key, Text] = {}
        for name, entry in self._entries.items():
            texts = self._texts(name, self.source_language)
            is_named_by_text = not (texts or entry.at("localizations", self.source_language, "stringSet"))
            self.sources |= {Key((name,)): Text(entry.line, name)} if is_named_by_text else texts

    def _source_texts(self, name: str) -> dict[Key, str]:
        texts = {key: one.text for key, one in self._texts(name, self.source_language).items()}
        return texts or {Key((name,)): name}

    def _is_copy(self, key: Key, text: Text, language: str) -> bool:
        source = self.sources.get(key) or self.sources.get(key._replace(form="other"))
        return self.state(key, language) == NEW and source is not None and text.text == source.text

    def _texts(self, name: str, language: str) -> dict[Key, Text]:
        localization = self._strings[name].at("localizations", language)
        return {
            _key_of((name, *way[:-2])): Text(node.line, node.text or "")
            for way, node in (localization.strings() if localization else ())
            if way[-2:] == (_UNIT, "value")
        }


def catalog_entries(path: Path, encoding: str) -> Iterator[Entry]:
    """Those of every language."""
    return StringCatalog(path, encoding).entries()


def _key_of(steps: Steps) -> Key:
    is_form = steps[-3:-1] == ("variations", "plural") and steps[-1] in CATEGORIES
    return Key((*steps[:-1], ""), str(steps[-1])) if is_form else Key(steps)


def _steps_of(key: Key, language: str) -> Steps:
    name, *way = (*key.steps[:-1], key.form) if key.form else key.steps
    return "strings", name, "localizations", language, *way, _UNIT
