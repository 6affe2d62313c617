"""A link to a heading of the same page leads there in the translation too."""

FILES = ("en/a.md", "ko/a.md")


def test_in_a_new_page_links_follow_their_headings(project):
    project["en/a.md"] = (
        "See [one](#use-os_name--more), [two](#more-1), [three](#kept), [four](b.md#more) and `[a](#more)`.\n\n"
        "## Use `os_name` & *more*\n\n## More\n\n## More\n\n## Kept { #kept }\n\n"
        "[five]: #more\n\n```\n[a](#more)\n```\n"
    )
    project.update(*FILES)
    assert project["ko/a.md"] == (
        "초안 See [one](#초안-use-os_name--more), [two](#초안-more-1), [three](#kept), [four](b.md#more) and "
        "`[a](#more)`.\n\n## 초안 Use `os_name` & *more*\n\n## 초안 More\n\n## 초안 More\n\n## 초안 Kept { #kept }\n\n"
        "[five]: #초안-more\n\n```\n[a](#more)\n```\n"
    )
    assert [line for line in project.check(*FILES).out.splitlines() if ": draft" not in line] == []


def test_links_follow_a_heading_that_is_revised_or_corrected_and_stay_whose_they_are(project):
    project["en/a.md"] = "# Guide\n\nRead [this](#port-80) first.\n\n## Port 80\n\nOpen the menu.\n"
    project["ko/a.md"] = "# 길잡이\n\n먼저 [이것](#포트-80)을 읽으세요.\n\n## 포트 80\n\n메뉴를 여세요.\n"
    project.update(*FILES)
    project["en/a.md"] += "\nBack to [the port](#port-80).\n"
    project.update(*FILES)
    assert project["ko/a.md"].endswith("초안 Back to [the port](#포트-80).\n")
    project.edit("en/a.md", "## Port 80", "## Port 82")
    project.update(*FILES)
    assert (project["ko/a.md"].count("(#포트-82)"), "## 포트 82" in project["ko/a.md"]) == (2, True)
    project.approve(*FILES, "Port 82", "82번 포트")
    assert project["ko/a.md"].count("(#82번-포트)") == 2
    assert [source for source, _ in project.pairs() if "[" in source] == ["Read [this](#port-80) first."]
