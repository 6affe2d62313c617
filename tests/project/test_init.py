import subprocess

import pytest
import yaml

MESSAGES, KOREAN = '{"open": "Open the file"}', '{"open": "파일 열기"}'
PAGE, KOREAN_PAGE = (
    "# The guide\n\nRead it and try it.\n\nThis is all that you need.\n",
    "# 안내\n\n읽고 직접 해 보세요.\n\n필요한 것은 이것이 전부입니다.\n",
)
ANDROID = '<resources><string name="a">{}</string></resources>'
CATALOG = 'msgid "Open"\nmsgstr "{}"\n'
XCODE = '{"sourceLanguage": "en", "strings": {"Open": {"localizations": {"ko": {"stringUnit": {"value": "열기"}}}}}}'

LAYOUTS = {
    "names": (
        {"l/en-us.json": MESSAGES, "l/ko-KR.json": KOREAN, "l/percentages.json": '{"ko-KR": 90}', "package.json": "{}"},
        [("l/en-us.json", "l/{lang}.json")],
    ),
    "folders": (
        {"l/en/a.json": MESSAGES, "l/en/b.json": MESSAGES, "l/ko/a.json": KOREAN},
        [("l/en", "l/{lang}")],
    ),
    "android": (
        {
            "res/values/strings.xml": ANDROID.format("Open"),
            "res/values/keys.xml": ANDROID.format("Some key"),
            "res/values-night/strings.xml": ANDROID.format("Open"),
            "res/values-ko/strings.xml": ANDROID.format("열기"),
        },
        [("res/values/strings.xml", "res/values-{lang}/strings.xml")],
    ),
    "java": ({"m.properties": "a=Open", "m_ko_KR.properties": "a=열기"}, [("m.properties", "m_{lang}.properties")]),
    "apple": (
        {"App/en.lproj/L.strings": '"a" = "Open";', "App/ko.lproj/L.strings": '"a" = "열기";'},
        [("App/en.lproj", "App/{lang}.lproj")],
    ),
    "xcode": ({"L.xcstrings": XCODE}, [("L.xcstrings", "L.xcstrings")]),
    "template": (
        {"locale/app.pot": CATALOG.format(""), "locale/ko/LC_MESSAGES/app.po": CATALOG.format("열기")},
        [("locale/app.pot", "locale/{lang}/LC_MESSAGES/app.po")],
    ),
    "catalogs": ({"po/app-4.2.ko.po": CATALOG.format("열기")}, [(None, "po/app-4.2.{lang}.po")]),
    "nested pages": (
        {"docs/a.md": PAGE, "docs/ko/a.md": KOREAN_PAGE, "docs/io/a.md": PAGE, "how.md": PAGE, "how-to.md": PAGE},
        [("docs", "docs/{lang}")],
    ),
    "docusaurus": (
        {"docs/a.md": PAGE, "i18n/ko/docusaurus-plugin-content-docs/current/a.md": KOREAN_PAGE},
        [("docs", "i18n/{lang}/docusaurus-plugin-content-docs/current")],
    ),
    "readme": (
        {"README.md": PAGE, "README.ko.md": KOREAN_PAGE, "node_modules/x/en.json": MESSAGES, "src/ko.ts": "let a"},
        [("README.md", "README.{lang}.md")],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_found_and_can_be_checked(project, layout):
    files, expected = LAYOUTS[layout]
    for name, content in files.items():
        project[name] = content
    assert "omgim check" in project.omgim("init").out
    assert [(one.get("source"), one["target"]) for one in yaml.safe_load(project["omgim.yaml"])["files"]] == expected
    result = project.omgim("check", "--fail_on", "broken")
    header, row = result.out.splitlines()[-2:]
    assert result.status == 0 and header.startswith("language") and row.startswith("ko")


def test_a_sites_settings_and_what_git_ignores_are_left_out(project):
    project["docs/en/a.md"], project["docs/ko/a.md"] = PAGE, KOREAN_PAGE
    project["docs/en/mkdocs.yml"], project["docs/ko/mkdocs.yml"] = "site_name: The site", "INHERIT: The other one"
    project["out/en.json"], project["out/ko.json"], project[".gitignore"] = MESSAGES, KOREAN, "out/"
    subprocess.run(["git", "init", "-q"], check=True)
    project.omgim("init")
    written = yaml.safe_load(project["omgim.yaml"])
    assert (len(written["files"]), written["ignore"]) == (1, ["docs/en/**/*.yml"])
    assert project.omgim("check").status == 0


def test_a_project_without_translations_is_told_to_list_its_languages(project):
    assert "found no files" in project.omgim("init").err
    project["locales/en.json"] = MESSAGES
    assert "target_langs" in project.omgim("init").out
    assert "--overwrite" in project.omgim("init", "--target_lang", "no").err
    project.omgim("init", "--target_lang", "no", "--overwrite")
    assert "no.json: missing: open" in project.omgim("check").out
