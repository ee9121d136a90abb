"""Translates the pages of a site, and builds both them and their translations with the site's own generator.

    python benchmarks/formats/sites.py GENERATOR PAGES... [--model DIR] [--outputs DIR]

It needs `mkdocs` with mkdocs-material, `hugo` or `jekyll` on the PATH, or @docusaurus/mdx-loader and
@docusaurus/types on NODE_PATH. The pages come without their theme, so each shortcode, include and component
becomes an element that shows its arguments and its body. Without --model, a stand-in changes every word and
shuffles the words.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import lxml.html
from documents import CHANGED, structure, translator_for

from reorder_tf.formats.filling.fill import fill
from reorder_tf.formats.placeholders import without_placeholders
from reorder_tf.formats.resources.drafts import UNTRANSLATED
from reorder_tf.formats.xml_files import Element

_EXTENSIONS = "abbr admonition attr_list def_list footnotes md_in_html tables"
_PYMDOWN = (
    "betterem caret critic details inlinehilite keys mark snippets superfences tasklist tilde "
    "blocks.html blocks.definition blocks.details blocks.tab blocks.caption tabbed"
)
_MKDOCS = """site_name: Site
docs_dir: pages
site_dir: built
use_directory_urls: false
theme: {name: material, font: false}
plugins: []
validation: {anchors: warn}
markdown_extensions:
- pymdownx.arithmatex: {generic: true}
- pymdownx.blocks.admonition: {types: [note, info, tip, warning, danger, example, new, settings]}
- pymdownx.emoji: {emoji_index: !!python/name:material.extensions.emoji.twemoji ''}
"""
_HUGO = """contentDir = "pages"
publishDir = "built"
uglyURLs = true
disablePathToLower = true
enableEmoji = true
refLinksErrorLevel = "WARNING"
disableKinds = ["home", "section", "taxonomy", "term", "RSS", "sitemap"]
markup.goldmark.renderer.unsafe = true
markup.goldmark.parser.attribute.block = true
markup.highlight.codeFences = false
"""
_LIQUID = """class Shown < Liquid::Tag
  def render(_) = "stub-#{@tag_name}-#{@markup.sum}#{"\\n" if @tag_name == "include"}"
end
%w[link post_url include include_relative avatar seo].each { Liquid::Template.register_tag(_1, Shown) }
"""
_DOCUSAURUS = r"""
const fs = require("fs"), {compileToJSX} = require("@docusaurus/mdx-loader/lib/utils");
const escaped = text => String(text).replace(/[&<>"]/g, sign => `&#${sign.charCodeAt()};`);
function html(node) {
  const inside = (node.children ?? []).map(html).join(""), name = node.tagName ?? node.name;
  if (node.type == "text") return escaped(node.value);
  if (node.value) return node.value.includes("const toc") ? "" : `<code>${escaped(node.value)}</code>`;
  if (!name) return inside;
  const stated = node.attributes?.map(one => [one.name, one.value?.value ?? one.value]);
  const attributes = (stated ?? Object.entries(node.properties)).map(([k, v]) => `${k}="${escaped(v)}"`);
  const tag = /^[a-z0-9]+$/.test(name) ? name : node.type == "mdxJsxTextElement" ? "span" : "div";
  return `<${tag} data-name="${name}" ${attributes.join(" ")}>${inside}</${tag}>`;
}
const save = () => (tree, file) =>
  fs.writeFileSync(`built/${file.stem}.html`, `<article>${html(tree)}</article>`);
const options = {
  admonitions: true, siteDir: ".", staticDirs: [], rehypePlugins: [save],
  markdownConfig: {
    format: "mdx", emoji: true, anchors: {},
    mdx1Compat: {comments: true, admonitions: true, headingIds: true},
    hooks: {onBrokenMarkdownLinks: "warn", onBrokenMarkdownImages: ({url}) => `pathname://${url}`},
  },
};
(async () => {
  fs.mkdirSync("built");
  for (const name of fs.readdirSync("pages")) {
    const filePath = `pages/${name}`, fileContent = fs.readFileSync(filePath, "utf8");
    await compileToJSX({filePath, fileContent, frontMatter: {}, options, compilerName: "client"})
      .catch(error => console.log(`ERROR ${name} ${error.cause?.ruleId}`));
  }
})();
"""
_WORD = re.compile(r"[^\W\d_]+")
_NO_PROSE = "self::pre or self::code or self::kbd or self::script or self::style or self::svg"


def mkdocs(site: Path) -> list[str]:
    names = [*_EXTENSIONS.split(), *(f"pymdownx.{name}" for name in _PYMDOWN.split())]
    listed = "".join(f"- {name}\n" for name in names)
    (site / "mkdocs.yml").write_text(_MKDOCS + listed)
    return ["mkdocs", "build"]


def hugo(site: Path) -> list[str]:
    (site / "config.toml").write_text(_HUGO)
    _write(site / "layouts/_default/single.html", "<article>{{ .Content }}</article>")
    text = "".join(page.read_text() for page in (site / "pages").iterdir())
    closings = re.findall(r"\{\{[<%]\s*(?:/\s*([\w/-]+)|([\w/-]+)[^{}]*/[>%]\}\})", text)
    paired = {closed or self_closed for closed, self_closed in closings}
    for name in set(re.findall(r"\{\{[<%]\s*(\w[\w/-]*)", text)) - {"ref", "relref", "highlight"}:
        is_code = "true" if name in ("mermaid", "katex") else 'and .IsNamedParams (.Get "lang")'
        body = f"{{{{ if {is_code} }}}}<pre>{{{{ .Inner | htmlEscape }}}}</pre>{{{{ else }}}}\n\n"
        is_markdown = re.search(rf"\{{\{{%\s*{name}\b", text)  # Then Hugo renders the body itself.
        body += f"{{{{ .Inner {'' if is_markdown else '| .Page.RenderString'} }}}}\n\n{{{{ end }}}}"
        shown = f'<div data-name="{name}" data-arguments="{{{{ .Params }}}}">{body}</div>'
        stub = f"stub-{name.strip('_')}"  # An underscore could open an emphasis.
        _write(site / f"layouts/shortcodes/{name}.html", shown if name in paired else stub)
    return ["hugo"]


def jekyll(site: Path) -> list[str]:
    _write(site / "_plugins/shown.rb", _LIQUID)
    _write(
        site / "_config.yml",
        "destination: built\nkramdown: {syntax_highlighter_opts: {disable: true}, show_warnings: true}",
    )
    return ["jekyll", "build"]


def docusaurus(site: Path) -> list[str]:
    return ["node", "-e", _DOCUSAURUS]


GENERATORS: dict[str, Callable[[Path], list[str]]] = {
    generator.__name__: generator for generator in (mkdocs, hugo, jekyll, docusaurus)
}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def build(generator: str, site: Path) -> tuple[dict[str, Element], Counter[str]]:
    """Returns the content of each page by its name, and the generator's warnings."""
    for page in (site / "pages").iterdir() if generator != "docusaurus" else ():
        # The real front matter names the layouts and icons of a site that is not here.
        page.write_text(
            "---\ntitle: Page\n---\n" + re.sub(r"(?s)\A(---|\+\+\+).*?\n\1", "", page.read_text())
        )
    ran = subprocess.run(GENERATORS[generator](site), cwd=site, capture_output=True, text=True)
    said = (ran.stdout + ran.stderr).replace(str(site), "")
    warnings = Counter(
        re.sub(rf"\d+|{CHANGED}", "", line) for line in said.splitlines() if re.search("(?i)warn|error", line)
    )
    if ran.returncode:
        print(f"The {site.name} was built with errors: {said[-500:]}")
    pages = {}
    for path in (site / "built").rglob("*.html"):
        root = lxml.html.document_fromstring(f"<body>{path.read_text()}")
        pages[path.stem] = root if generator == "jekyll" else next(root.iter("article"), root)
    return pages, warnings


def broken_links(page: Element) -> int:
    """How many links lead to a place that the page does not have."""
    names = set(page.xpath(".//@id | .//@name"))
    return sum(address[1:] not in names for address in page.xpath(".//@href[starts-with(., '#')]"))


def elements(page: Element) -> list[object]:
    """Its structure, without the names that generators make of headings, and without our anchors."""
    for anchor in page.xpath(".//a[@id][not(@href)][not(node())]"):
        anchor.drop_tree()
    for element in page.xpath(".//h1 | .//h2 | .//h3 | .//h4 | .//h5 | .//h6 | .//*[@id='markdown-toc']//a"):
        element.attrib.pop("id", None)
        element.attrib.pop("href", None)
    return structure(page, False)


def prose(page: Element) -> list[str]:
    """The words that a reader sees outside code, without addresses and our stubs."""
    text = " ".join(page.xpath(f".//text()[not(ancestor::*[{_NO_PROSE}])]"))
    return _WORD.findall(re.sub(r"\S*(?:://|stub-)\S*", "", text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("generator", choices=GENERATORS)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--outputs", type=Path, help="A new folder in which to keep both sites.")
    given = parser.parse_args()
    search, languages = translator_for(given.model)
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        sites = [Path(given.outputs or scratch, name).absolute() for name in ("source", "translation")]
        for path in given.pages:
            content, report = fill(path, search, languages)
            counts.update(
                {"passages translated": report.approved + len(report.drafts), "listed as left": report.left}
            )
            failed = (row.source for row in report.beside if row.status == UNTRANSLATED)
            counts["words whose translation failed"] += len(
                _WORD.findall(without_placeholders(" ".join(failed)))
            )
            for site, text in zip(sites, (path.read_text(), content.decode()), strict=True):
                _write(site / "pages" / path.name, text)
        (before, known), (after, warnings) = (build(given.generator, site) for site in sites)
    for warning in warnings - known:
        print(f"New warning: {warning}")
    for name in (path.stem for path in given.pages):
        if name not in before:
            counts["pages that do not build as they are"] += 1
            continue
        old, new = before[name], after.get(name)
        is_alike = (
            new is not None and broken_links(new) <= broken_links(old) and elements(old) == elements(new)
        )
        counts.update({"pages": 1, "with the same elements": is_alike})
        if not is_alike:
            print(f"{name} has changed")
        if new is not None and not given.model:
            words = prose(new)
            counts.update({"words": len(words), "words translated": sum(CHANGED in word for word in words)})
    print(json.dumps({**counts, "new warnings": (warnings - known).total()}))


if __name__ == "__main__":
    main()
