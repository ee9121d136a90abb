"""The states, locks and limits of XLIFF and of the tools that extend it."""

import re

import pytest

from reorder_tf import InputError
from reorder_tf.formats.readers import read_one_file
from tests.reorder_tf.formats.stand_in import xliff_1, xliff_2


def unit(source="A", target="B", of_unit="", of_target=""):
    written = "" if target is None else f"<target {of_target}>{target}</target>"
    return f'<trans-unit id="1" {of_unit}><source>{source}</source>{written}</trans-unit>'


def trados(*segments):
    """Each is a source, its translation, and the attributes of its definition."""
    sources, targets = (
        "".join(f'<mrk mtype="seg" mid="{n}_x0020_a">{one[side]}</mrk>' for n, one in enumerate(segments))
        for side in (0, 1)
    )
    definitions = "".join(f'<sdl:seg id="{n} a" {one[2]}/>' for n, one in enumerate(segments))
    return (
        f'<trans-unit id="1"><source>A</source><seg-source>{sources}</seg-source><target>{targets}</target>'
        f"<sdl:seg-defs>{definitions}</sdl:seg-defs></trans-unit>"
    )


def segment(source="A", target="B", attributes=""):
    written = "" if target is None else f"<target>{target}</target>"
    return f"<segment {attributes}><source>{source}</source>{written}</segment>"


def targets_in(path):
    return re.findall(r"(?s)<target[^>]*>(.*?)</target>", path.read_text())


APPROVED = [
    xliff_1(unit(of_target='state="translated" state-qualifier="exact-match"')),
    xliff_1(unit(of_target='state="final" state-qualifier="mt-suggestion"')),
    xliff_1(unit(of_unit='approved="yes"', of_target='state="needs-review-translation"')),
    xliff_1(trados(("A", "B", 'conf="ApprovedSignOff"'), ("C", "D", 'conf="Draft"'))),
    xliff_1(
        trados(
            ("A", '<mrk mtype="x-sdl-deleted">C</mrk><mrk mtype="x-sdl-added">B</mrk>', 'conf="Translated"')
        )
    ),
    xliff_1(unit(of_unit='mq:status="ManuallyConfirmed"', of_target='state="needs-review-translation"')),
    xliff_1(unit("A", 'B<mrk mtype="x-mq-tc" mq:tctype="del">C</mrk>', 'mq:status="Proofread"')),
    xliff_1(unit(of_unit='m:confirmed="2" m:locked="true"')),
    xliff_2(segment(attributes='state="translated" subState="reorder-tf:needs-review"')),
    xliff_2(segment(attributes='state="reviewed" subState="x:mt"')),
]
UNAPPROVED = [
    xliff_1(unit(of_unit='approved="no"', of_target='state="translated"')),
    xliff_1(unit(of_unit='restype="x-gettext-domain-header"')),
    xliff_1(unit(of_target='state-qualifier="rejected-inaccurate"')),
    xliff_1(unit(of_target='state="translated" state-qualifier="leveraged-mt"')),
    xliff_1(unit(of_target='state="x-rejected"')),
    xliff_1(unit(target="__A")),
    xliff_1(unit(of_unit='restype="x-gettext-obsolete"')),
    *(
        xliff_1(trados(("A", "B", f'conf="{one}"')))
        for one in ("RejectedTranslation", "RejectedSignOff", "Draft")
    ),
    xliff_1(trados(("A", "B", 'origin="mt"'))),
    *(
        xliff_1(unit(of_unit=f'mq:status="{one}"'))
        for one in ("PreTranslated", "PartiallyEdited", "Rejected")
    ),
    xliff_1(unit(of_unit='m:confirmed="0"')),
    xliff_2(segment(attributes='state="translated" subState="x:machine-translated"')),
    xliff_2(segment(attributes='state="reviewed" subState="x:rejected"')),
]


def test_only_what_a_person_has_confirmed_is_a_pair(write):
    for content in APPROVED + UNAPPROVED:
        pairs = [pair[1:3] for pair in read_one_file(write("a.xlf", content))]
        assert pairs == [("A", "B")] * (content in APPROVED), content


def test_a_units_name_is_its_context(write, fill):
    units = unit(of_unit='resname="menu"') + unit(of_unit='resname="A"')
    assert [pair.context for pair in read_one_file(write("a.xlf", xliff_1(units)))] == ["menu", ""]
    content = xliff_2(segment(target=None), attributes=' name="menu"')
    assert targets_in(fill("a.xlf", content, memory={"A": "No", ("A", "menu"): "Yes"})) == ["Yes"]


def test_qts_classes_and_a_plurals_forms_are_contexts(write):
    ids = "n|==|plural.few", "n|==|plural.many", "/n:dict/n:dict/few:dict/:string", "7[1]", "menu/other/a"
    units = "".join(unit().replace('"1"', f'"{name}"') for name in ids)
    units += f'<group restype="x-trolltech-linguist-context" resname="Main">{unit()}</group>'
    contexts = [pair.context for pair in read_one_file(write("a.xlf", xliff_1(units)))]
    assert contexts == ["plural.few", "plural.many", "/few", "[1]", "", "Main"]


def test_keys_get_a_warning_and_stubs_are_untranslated(write, fill, capsys):
    content = xliff_1(unit("page.save", "Speichern") + unit("Add one", "__Add one") + unit("menu.logout", ""))
    assert [pair.target for pair in read_one_file(write("a.xlf", content))] == ["Speichern"]
    assert "its sources are keys, such as 'page.save'" in capsys.readouterr().err
    assert targets_in(fill("a.xlf", content))[:2] == ["Speichern", "*Add one"]
    assert (fill.report.left, "sources are keys" in fill.report.warnings[0][1]) == (1, True)


@pytest.mark.parametrize(
    "units",
    [
        trados(("A", "", 'locked="true"')),
        unit(target=None, of_unit='mq:status="NotStarted" mq:locked="locked"'),
        unit(target=None, of_unit='m:confirmed="0" m:locked="true"'),
    ],
)
def test_a_locked_segment_is_not_filled(fill, units):
    assert "*" not in fill("a.xlf", xliff_1(units)).read_text()
    assert "*A" in fill("a.xlf", xliff_1(re.sub('locked="\\w+"', 'locked="false"', units))).read_text()


def test_a_draft_is_marked_where_its_tool_looks(fill):
    units = trados(("A", "", ""), ("Known", "Known", 'origin="source"'), ("C", "D", 'conf="Translated"'))
    for stated in ('mq:status="NotStarted"', 'm:confirmed="0"'):
        units += unit("A", None, stated) + unit("Known", None, stated)
    output = fill("a.xlf", xliff_1(units), memory={"Known": "Bekannt"})
    assert re.findall(r'(?:conf|status|confirmed)="(\w+)"', output.read_text()) == [
        *("Draft", "Translated", "Translated", "PreTranslated", "ManuallyConfirmed", "0", "1")
    ]
    assert [pair.target for pair in read_one_file(output)] == ["Bekannt", "D", "Bekannt", "Bekannt"]


def test_an_approved_sentence_does_not_approve_its_neighbour(fill):
    units = re.sub("<sdl:seg-defs>.*</sdl:seg-defs>", "", trados(("A", "Guess", ""), ("Known", "", "")))
    output = fill("a.xlf", xliff_1(units.replace("<target>", '<target state="new">')), memory={"Known": "B"})
    assert not list(read_one_file(output))


def test_each_branch_of_angulars_messages_has_its_codes(fill):
    code = '<x id="INTERPOLATION" equiv-text="{{ n }}"/>'
    source = f"{{VAR_PLURAL, plural, =1 {{One cat}} other {{{code} cats}}}}"
    output = fill("a.xlf", xliff_1(unit(source, None), target=""), ("en", "pl"))
    branches = " ".join(f"{name} {{*{code} cats}}" for name in ("few", "many", "other"))
    assert targets_in(output) == [f"{{VAR_PLURAL, plural, =1 {{*One cat}} {branches}}}"]
    output.write_text(output.read_text().replace("needs-review-translation", "final"))
    memory = dict(pair[1:3] for pair in read_one_file(output))
    again = fill("b.xlf", xliff_1(unit(source, None), target=""), ("en", "pl"), memory=memory)
    assert (targets_in(again), fill.report.approved) == (targets_in(output), 1)

    content = xliff_2(segment('{N, plural, other {<pc id="0">cats</pc>}}', None), target="")
    assert re.findall('<pc id="(.*?)"', targets_in(fill("a.xlf", content, ("en", "cs")))[0]) == [
        *("0", "0_copy1", "0_copy2", "0_copy3")
    ]


def test_a_protected_range_stays(fill):
    start, end = '<sm id="m" translate="no"/>', '<em startRef="m"/>'
    kept = f'{start}Acme <ph id="1"/>Cloud{end}'
    network = {'Use <x id="1"/> now': 'Jetzt <x id="1"/> nutzen'}
    output = fill("a.xlf", xliff_2(segment(f"Use {kept} now", None)), network=network)
    assert targets_in(output) == [f"Jetzt {kept} nutzen"]
    across = "".join(segment(text, None) for text in (f"Use {start}A.", "B.", f"C.{end}", "Now."))
    assert (targets_in(fill("a.xlf", xliff_2(across))), fill.report.left) == (["*Now."], 3)


def test_codes_that_cannot_be_reordered_keep_their_order(fill):
    first, second = '<ph id="1" canReorder="firstNo"/>', '<ph id="2" canReorder="no"/>'
    memory = {'<x id="1"/> of <x id="2"/>': '<x id="2"/> von <x id="1"/>'}
    output = fill("a.xlf", xliff_2(segment(f"{first} of {second}", None)), memory=memory)
    assert (targets_in(output), fill.report.approved) == ([f"{first} von {second}"], 0)
    assert "may not be reordered" in fill.report.warnings[0][1]
    output = fill("a.xlf", xliff_2(segment('<ph id="1"/> of <ph id="2"/>', None)), memory=memory)
    assert (targets_in(output), fill.report.approved) == (['<ph id="2"/> von <ph id="1"/>'], 1)


@pytest.mark.parametrize(
    ("content", "size"),
    [
        (xliff_1(unit(target=None, of_unit='maxwidth="LIMIT" size-unit="char"')), 6),
        (xliff_1(f'<group maxbytes="LIMIT">{unit(target=None)}</group>'), 7),
        (xliff_2(segment(target=None) + segment("C", "de"), attributes=' slr:sizeRestriction="1,LIMIT"'), 8),
    ],
)
def test_a_text_over_its_limit_is_marked_with_a_warning(fill, content, size):
    fill("a.xlf", content.replace("LIMIT", str(size)), memory={"A": "Öffnen"})
    assert (fill.report.approved, fill.report.warnings) == (1, [])
    fill("a.xlf", content.replace("LIMIT", str(size - 1)), memory={"A": "Öffnen"})
    assert fill.report.drafts == [(2, "Öffnen")]
    assert f"it has {size} " in fill.report.warnings[0][1]


def test_text_inside_a_code_gets_a_warning(fill):
    content = xliff_1(unit('See <ph id="1">[<sub>a cat</sub>]</ph>', None))
    fill("a.xlf", content, memory={'See <x id="1"/>': 'Siehe <x id="1"/>'})
    assert (fill.report.approved, "still needs translating" in fill.report.warnings[0][1]) == (0, True)


def test_a_unit_with_too_many_codes_is_refused(write):
    codes = '<bx id="a"/>' * 2000 + '<ex id="b"/>' * 2000
    with pytest.raises(InputError, match=r"a\.xlf, line 2: more than 1,000 inline codes"):
        list(read_one_file(write("a.xlf", xliff_1(unit(codes)))))
