"""A .NET resource file is learned from, updated, checked and reviewed."""

import pytest
from lxml import etree

FILES = ("Strings.resx", "Strings.ko.resx")
HEADER = '  <resheader name="resmimetype">\n    <value>text/microsoft-resx</value>\n  </resheader>\n'
OTHERS = (
    '  <data name="Logo" type="System.Resources.ResXFileRef, System.Windows.Forms"><value>a.png</value></data>\n'
    '  <data name="Icon" mimetype="application/x-microsoft.net.object.bytearray.base64"><value>AAAB</value></data>\n'
    '  <data name="&gt;&gt;button1.Name" xml:space="preserve"><value>button</value></data>\n'
    '  <data name="Panel.Visibility" xml:space="preserve"><value>Collapsed</value></data>\n'
    '  <data name="Brand"><value>Contoso</value><comment>{Locked}</comment></data>\n'
    '  <metadata name="$this.Localizable"><value>True</value></metadata>\n'
)


def data(name, value, comment=""):
    comment = comment and f"    <comment>{comment}</comment>\n"
    return f'  <data name="{name}" xml:space="preserve">\n    <value>{value}</value>\n{comment}  </data>\n'


def resx(*entries):
    return f'<?xml version="1.0" encoding="utf-8"?>\n<root>\n{HEADER}{"".join(entries)}</root>\n'


def values(text):
    return {entry.get("name"): entry.findtext("value") for entry in etree.fromstring(text.encode()).iter("data")}


@pytest.mark.parametrize("names", [FILES, ("Strings/en-US/Resources.resw", "Strings/ko-KR/Resources.resw")])
def test_strings_are_learned_and_other_data_are_not(project, names):
    project[names[0]] = resx(OTHERS, data("Save", "Save &lt;all&gt;"))
    project[names[1]] = resx(OTHERS, data("Save", "&lt;모두&gt; 저장"))
    assert project.pairs() == [("Save <all>", "<모두> 저장")]


def test_a_new_file_has_the_headers_and_the_strings(project):
    project["Strings.resx"] = resx(data("Found", "Found '{0}' in {1:N0} files.", "A result"), OTHERS)
    project.update(*FILES)
    assert project["Strings.ko.resx"] == resx(data("Found", "초안 Found '{0}' in {1:N0} files.", "A result"))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_gaps_are_filled_and_the_lines_of_a_text_stay_as_they_are(project, newline):
    english = resx(data("A", "Cut &amp; run.\nDone."), data("B", "Open"), data("C", "Close"))
    project["Strings.resx"] = english.replace("\n", newline)
    korean = resx(data("B", "열기"), '  <data name="C"><value/></data>\n')
    project["Strings.ko.resx"] = "\ufeff" + korean.replace("\n", newline)
    assert project.check(*FILES).status == 1
    project.update(*FILES)
    filled = resx(data("A", "초안 Cut &amp; run.\n초안 Done."), data("B", "열기"), data("C", "초안 Close"))
    assert project["Strings.ko.resx"] == "\ufeff" + filled.replace("\n", newline)


def test_a_changed_source_is_revised_and_reviewed_with_its_comment(project):
    project["Strings.resx"] = resx(data("Port", "Port 80 is open.", "In the status bar"))
    project["Strings.ko.resx"] = resx(data("Port", "포트 80이 열림."))
    project.update(*FILES)
    project.edit("Strings.resx", "80", "82")
    assert "stale" in project.check(*FILES).out
    project.update(*FILES)
    shown = project.approve(*FILES, "Port 82 is open.", "포트 82 <열림>")
    assert (shown.targets, shown.notes) == (("포트 82가 열림.",), ("In the status bar",))
    assert values(project["Strings.ko.resx"]) == {"Port": "포트 82 <열림>"}
    assert project.pairs() == [("Port 82 is open.", "포트 82 <열림>")]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (resx(data("A", "a"), data("A", "b")), "line 9: duplicate key"),
        (resx(data("A", "a & b")), "line 7: not well-formed"),
        ('<!DOCTYPE root [<!ENTITY a "b">]><root/>', "is not supported"),
    ],
)
def test_damage_is_named(project, text, said):
    project["Strings.resx"] = text
    result = project.check(*FILES)
    assert (result.status, said in result.err) == (2, True)
