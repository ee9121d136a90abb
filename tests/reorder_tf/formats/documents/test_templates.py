"""HTML and Markdown share one table of template syntax, so each case here is tried in both."""

import re

import pytest

pytestmark = pytest.mark.parametrize("name", ["a.html", "a.md"])


# Each * stands where a passage begins. The page without them is the input.
@pytest.mark.parametrize(
    "marked",
    [
        "---\nlayout: default\ntitle: Change password\n---\n<p>*Text</p>",
        "+++\ntitle = 'Change password'\n+++\n*Text",
        "<p>*The user <?php echo $user->name; ?> was deleted.</p>",
        "<?php if ($a > 1): ?>*Delete it<?php endif ?>\n\n<?php\n// the end is open\n",
        "<p><% if user.active %>*Delete <%= file.name %> now<% end %></p>",
        "<p>{{#if admin}}*Delete the page{{else}}*Ask{{/if}} {{!-- a }} note --}}</p>",
        "{{ range .Pages }}*Read {{ .Title }} now{{ end }}",
        "@if (count($a) > 1)\n*Delete {!! $name !!} now\n@endif",
        '<a href="{{ "/a" | url }}" title="*Go to {{ "b" | t }}">*Home</a>',
        "{{< highlight python >}}\nfor user in users:\n\n    delete(user)\n{{< /highlight >}}\n\n*Text",
        "{% highlight sh %}\ngit add file\n{% endhighlight %}\n{% comment %}Not this.{% endcomment %}\n*Text",
        '{{< tab lang="sh" >}}\nRemove it.\n{{< /tab >}}',
        "{{< hint >}}\n*It is short.\n{{< /hint >}}\n{{< figure src=a_b >}}\n*Text",
        "<p><#if (a > 1)>*Delete ${name}<#else>*Ask</#if></p>",
        "*Press {{< kbd >}}Enter{{< /kbd >}} now",
    ],
)
def test_templates_stay_and_all_prose_is_translated(translated, fill, name, marked):
    assert translated(name, re.sub(r"\*(?=[A-Z])", "", marked)).replace("\\*", "*") == marked
    assert fill.report.left == 0


def test_words_never_cross_the_tags_of_a_block(asked, name):
    page = "<p>{{#each pages}}Save the page{{/each}} and {% if a %}go{% endif %} home</p>"
    assert asked(name, page) == ["Save the page", "and", "go", "home"]


@pytest.mark.parametrize(
    ("page", "warning"),
    [
        ("{{< terminal >}}\ngit add file\n{{< /terminal >}}", "the body of “{{< terminal >}}” may be code"),
        ("{% raw %}\nuser.delete(file);\n{% endraw %}", "may be code"),
        ('{% include note.html content="Change your password" %}', "“Change your password” stands inside"),
        ("Delete {{ user.name now", "may be syntax that we do not know"),
        ("Delete @Model.Name now", "may be syntax that we do not know"),
        ("#if($a) Delete it #end", "may be syntax that we do not know"),
        ('[button url="a"]Delete it[/button]', "may be syntax that we do not know"),
        ("Dear %%NAME", "may be syntax that we do not know"),
        ("Call `delete now", "may be syntax that we do not know"),
        ("[% IF user %] Delete it", "may be syntax that we do not know"),
    ],
)
def test_what_may_not_be_prose_stays_and_is_listed(translated, fill, name, page, warning):
    assert translated(name, f"<hr>\n\n{page}") == f"<hr>\n\n{page}"
    ((line, words),) = fill.report.warnings
    assert (fill.report.left, line) == (1, 3) and warning in words
