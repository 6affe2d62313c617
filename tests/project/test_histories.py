"""Random histories of a project in every kind of file, against a simple model of who wrote what."""

import json
import os
import random
import re
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

import pytest

from omgim.drafting.drafter import Drafter
from omgim.drafting.drafts import Draft
from omgim.formats.options import ReadOptions
from omgim.formats.unit import UNCONFIRMED
from omgim.memory.exact import Memory
from omgim.project.approving import approve
from omgim.project.check import check
from omgim.project.files import Files
from omgim.project.update import keep_records, update
from omgim.units.pairs import approved_pairs
from omgim.units.project_file import FAILING

SEEDS, STEPS = int(os.environ.get("HISTORY_SEEDS", 3)), 30
TEXT = r"(?:초안|사람)[^<>\"]*?끝\."  # whatever stands for a translation
WORDS = ["amber", "birch", "cedar", "dune", "elm", "fern", "grove", "heath", "iris", "jade", "kelp", "larch", "moss"]


def lines(head, row, tail=""):
    return lambda items: (
        head + "".join(row.format(key=key, text=text, n=n) for n, (key, text) in enumerate(items, 1)) + tail
    )


@dataclass(frozen=True)
class Kind:
    suffix: str
    write: object  # a file from keys and texts
    keyed: str = ""  # a pattern for a key's translation; without one, texts are known by their order
    formatter: object = None
    has_marks: bool = False


XLIFF = '<xliff version="1.2"><file source-language="en"><body>\n', "</body></file></xliff>\n"
KINDS = {
    "json": Kind(
        "json",
        lambda items: json.dumps(dict(items), indent=2, ensure_ascii=False),
        rf'"(k\d+)": "({TEXT})"',
        lambda text: json.dumps(json.loads(text), indent=4, sort_keys=True, ensure_ascii=False),
    ),
    "list": Kind(
        "json",
        lambda items: json.dumps(
            {"rows": [{"n": int(k[1:]), "label": t} for k, t in items]}, indent=2, ensure_ascii=False
        ),
    ),
    "rails": Kind(
        "yml", lines("LANG:\n", '  {key}: "{text}"\n'), rf'(k\d+): "?({TEXT})', lambda text: text.replace('"', "")
    ),
    "android": Kind(
        "xml",
        lines("<resources>\n", '  <string name="{key}">{text}</string>\n', "</resources>\n"),
        rf'"(k\d+)">\s*({TEXT})',
        lambda text: re.sub(r'">(?=\S)', '">\n    ', text),
    ),
    "properties": Kind(
        "properties", lines("# 글\n", "{key}={text}\n"), rf"(k\d+) ?= ?({TEXT})", lambda t: re.sub(" ?= ?", " = ", t)
    ),
    "strings": Kind("strings", lines("", '"{key}" = "{text}";\n'), rf'"(k\d+)" = "({TEXT})"'),
    "gettext": Kind("po", None, has_marks=True),
    "xliff": Kind("xlf", None, rf'id="(k\d+)">\s*<source>[^<]*</source>\s*<target[^<>]*>({TEXT})', has_marks=True),
    "catalog": Kind("xcstrings", None, has_marks=True),
    "markdown": Kind(
        "md",
        lines("# Guide\n\n", "* {text}\n\n```\nrun {key}\n```\n\n"),
        formatter=lambda text: re.sub(r"(?m)^\* (\S+) ", r"- \1\n  ", text),
    ),
    "mdx": Kind("mdx", lines("import Tip from 'tip';\n\n", "<Tip>\n\n{text}\n\n</Tip>\n\n")),
    "html": Kind(
        "html", lines("<body>\n", "<p>{text}</p>\n", "</body>\n"), formatter=lambda t: t.replace("<p>", "  <p>")
    ),
    "text": Kind("txt", lines("", "{text}\n\n")),
    "subtitles": Kind("srt", lines("", "{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{text}\n\n")),
}


@dataclass(frozen=True)
class Item:
    key: str
    noun: str  # stays through its edits
    verb: str
    number: int

    @property
    def text(self):
        return f"{self.noun.title()} {self.verb} {self.number} times."


def unit(text, state="translated"):
    return {"stringUnit": {"state": state, "value": text}}


class History:
    def __init__(self, kind, seed):
        self.kind, self.rng, self.name, self.log = kind, random.Random(seed), "a", []
        self.numbers = iter(range(20, 10_000))
        self.items, self.removed = [self.new_item() for _ in range(5)], []
        self.written = {}  # every text that a person wrote, with the source that they wrote it for
        self.nouns = {}  # for the first word of such a text, the item that it was about
        self.snapshots = []
        self.is_in_step = True
        output = "en" if kind.suffix == "xcstrings" else "ko"
        self.files = Files(Path("en"), Path(output), ReadOptions("en", "ko"))
        self.write_source()
        self.update()

    @property
    def source(self):
        return Path("en", f"{self.name}.{'pot' if self.kind.suffix == 'po' else self.kind.suffix}")

    @property
    def target(self):
        return self.files.output / f"{self.name}.{self.kind.suffix}"

    def new_item(self):
        number = next(self.numbers)
        noun = "".join(WORDS[int(digit)] for digit in str(number))
        return Item(f"k{number}", noun, self.rng.choice(WORDS), number)

    def write_source(self):
        items = [(item.key, item.text) for item in self.items]
        if self.kind.suffix == "xcstrings":
            old = json.loads(self.source.read_bytes())["strings"] if self.source.exists() else {}
            own = {key: old.get(key, {}).get("localizations", {}) for key, _ in items}
            strings = {key: {"localizations": own[key] | {"en": unit(text)}} for key, text in items}
            text = json.dumps({"sourceLanguage": "en", "strings": strings}, indent=2, ensure_ascii=False)
        elif self.kind.suffix == "po":
            text = lines("", 'msgctxt "{key}"\nmsgid "{text}"\nmsgstr ""\n\n')(items)
        elif self.kind.suffix == "xlf":
            text = lines(XLIFF[0], '<trans-unit id="{key}"><source>{text}</source></trans-unit>\n', XLIFF[1])(items)
        else:
            text = self.kind.write(items).replace("LANG", "en")
        self.source.parent.mkdir(exist_ok=True)
        self.source.write_text(text, "utf-8")
        self.is_in_step = False

    def translations(self):
        """Each item's text, read without omgim."""
        text = self.target.read_text("utf-8") if self.target.exists() else ""
        if self.kind.suffix == "xcstrings":
            own = {key: entry["localizations"].get("ko") for key, entry in json.loads(text)["strings"].items()}
            found = {key: entry["stringUnit"]["value"] for key, entry in own.items() if entry}
        elif self.kind.suffix == "po":
            entries = re.findall(rf'msgctxt "(k\d+)"\nmsgid "(.*)"\nmsgstr "({TEXT})"', text)
            found = {key: own for key, source, own in entries if (key, source) in [(i.key, i.text) for i in self.items]}
        elif self.kind.keyed:
            found = dict(re.findall(self.kind.keyed, text))
        else:
            texts = [own for own in re.findall(TEXT, text) if "Guide" not in own]
            by_noun = {self.noun_of(own): own for own in texts}
            found = {item.key: by_noun[item.noun] for item in self.items if item.noun in by_noun}
            assert not self.is_in_step or self.doubted() or texts == list(found.values())
        return {item: " ".join(found[item.key].split()) for item in self.items if item.key in found}

    def noun_of(self, text):
        first, second = text.split()[:2]
        return self.nouns.get(first) or second.lower()

    # What happens to the source

    def edit_source(self):
        at = self.rng.randrange(len(self.items))
        change = self.rng.choice([{"number": next(self.numbers)}, {"verb": self.items[at].verb + "s"}])
        self.items[at] = replace(self.items[at], **change)
        self.write_source()

    def add(self):
        self.items.insert(self.rng.randint(0, len(self.items)), self.new_item())
        self.write_source()

    def remove(self):
        if len(self.items) > 3:
            self.removed.append(self.items.pop(self.rng.randrange(len(self.items))))
            self.write_source()

    def bring_back(self):
        if self.removed and self.is_in_step:
            self.items.insert(self.rng.randint(0, len(self.items)), self.removed.pop())
            self.write_source()

    def move(self):
        self.items.insert(self.rng.randrange(len(self.items)), self.items.pop(self.rng.randrange(len(self.items))))
        self.write_source()

    def swap_keys(self):
        one, other = self.rng.sample(range(len(self.items)), 2)
        first, second = self.items[one], self.items[other]
        self.items[one], self.items[other] = replace(first, key=second.key), replace(second, key=first.key)
        self.write_source()

    def rename_key(self):
        at = self.rng.randrange(len(self.items))
        old, self.items[at] = self.items[at].key, replace(self.items[at], key=f"k{next(self.numbers)}")
        if self.is_in_step and self.rng.random() < 0.5:
            self.edit_target(lambda text: re.sub(rf"\b{old}\b", self.items[at].key, text))
        self.write_source()

    def rename_file(self):
        if self.is_in_step:
            source, target, self.name = self.source, self.target, f"page{next(self.numbers)}"
            source.rename(self.source)
            is_moved = target == source or self.rng.random() < 0.5
            if is_moved and target != source:
                target.rename(self.target)
            self.update()
            if not is_moved:
                target.unlink()

    # What happens to the translation

    def edit_target(self, change):
        self.target.write_text(change(self.target.read_text("utf-8")), "utf-8")

    def compose(self, item):
        first, second = ("".join(chr(0xB098 + self.rng.randrange(2000)) for _ in range(size)) for size in (3, 4))
        text = f"사람{first} {second} {item.number} 끝."
        self.written[text], self.nouns[f"사람{first}"] = item.text, item.noun
        return text

    def correct(self):
        has_strays = any(one.status == "flagged" and not one.unit.sources for one in check(self.files))
        if (found := list(self.translations().items())) and not has_strays:
            item, old = self.rng.choice(found)
            text, pattern = self.compose(item), r"\s+".join(map(re.escape, old.split()))
            if len(re.findall(pattern, self.target.read_text("utf-8"))) == 1 and (
                self.is_in_step or not self.kind.has_marks
            ):
                is_plain = self.is_in_step and not self.kind.has_marks and not self.doubted()
                self.edit_target(lambda content: re.sub(pattern, text, content))
                assert not is_plain or (item.text, text) in self.learned()

    def approve(self):
        (file,) = self.files.open()
        by_text = {item.text: item for item in self.items}
        if drafts := [own for own in file.units if own.state == "draft" and "".join(own.sources) in by_text]:
            draft = self.rng.choice(drafts)
            text = self.compose(by_text[draft.sources[0]])
            approve(file, draft, [text])
            assert (draft.sources[0], text) in self.learned()

    def reformat(self):
        if self.kind.formatter:
            learned = self.learned()
            self.edit_target(self.kind.formatter)
            assert self.learned() == learned

    def restore(self):
        """As `git checkout` of the translation alone would."""
        if (
            earlier := [content for name, content in self.snapshots if name == self.name]
        ) and self.target != self.source:
            self.target.write_bytes(self.rng.choice(earlier))
            self.is_in_step = False

    # What omgim does

    def drafter(self):
        return Drafter(
            lambda texts, _: [Draft(text, f"초안 {text.rstrip('.')} 끝.") for text in texts], "en", "ko", Memory()
        )

    def update(self):
        before = self.translations() if self.target.exists() else {}
        held = self.peoples_texts([self.target])
        update(self.files, self.drafter())
        self.is_in_step, after = True, self.translations()
        assert list(after) == self.items or self.doubted()
        assert held <= self.peoples_texts([self.target, *Path(".omgim").rglob("*.jsonl")])
        current = {item: text for item, text in before.items() if self.written.get(text) == item.text}
        assert set(current.values()) <= self.peoples_texts([self.target])
        assert current.items() <= after.items() or self.doubted()
        assert not [one for one in check(self.files) if one.status in ("missing", "stale")]
        content = self.content()
        update(self.files, replace(self.drafter(), ask=None))
        assert self.content() == content
        self.snapshots.append((self.name, self.target.read_bytes()))

    def update_without_a_model(self):
        keep_records(self.files)

    def update_and_die(self):
        left, rename = iter(range(self.rng.randrange(4))), os.replace

        def dies(*paths):
            if next(left, None) is None:
                raise KeyboardInterrupt
            rename(*paths)

        held = self.peoples_texts([self.target])
        with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(os, "replace", dies)
            update(self.files, self.drafter())
        assert held <= self.peoples_texts([self.target, *Path(".omgim").rglob("*.jsonl")])

    def merge_two_branches(self):
        """Each changes a source at its own end and updates. Their records are joined as git's union driver does it."""
        self.update()
        self.write_source()  # in its own layout, which both branches then share
        base, items, sides = self.content(), list(self.items), []
        for at in (0, len(items) - 1):
            self.checkout(base)
            self.items = list(items)
            self.items[at] = replace(items[at], number=next(self.numbers))
            self.write_source()
            self.update()
            sides.append((self.content(), self.items[at]))
        self.items = [sides[0][1], *items[1:-1], sides[1][1]]
        self.checkout({path: merged(base[path], sides[0][0][path], sides[1][0][path]) for path in base})
        self.is_in_step = self.kind.suffix != "po"
        written = self.target.read_bytes()
        self.update()
        assert self.target.read_bytes() == written

    def content(self):
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.name != ".lock"}

    def checkout(self, content):
        for folder in Path().iterdir():
            shutil.rmtree(folder)
        for path, data in content.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    # What must hold at every moment

    def peoples_texts(self, paths):
        words = " ".join(" ".join(path.read_text("utf-8").split()) for path in paths if path.exists())
        return {text for text in self.written if text in words}

    def doubted(self):
        """Whether the check fails for a text whose place cannot be known, as when it was rewritten while it moved."""
        return not self.kind.keyed and any(
            UNCONFIRMED in (one.unit.previous or one.unit).flags + one.unit.flags for one in check(self.files)
        )

    def learned(self):
        return {pair[:2] for file in self.files.open() for pair in approved_pairs(file.units, Counter())}

    def check(self):
        assert all(self.written.get(text) == source for source, text in self.learned())
        found = [one for one in check(self.files) if one.unit.sources]
        named = {one.unit.sources[0] for one in found if one.status in FAILING}
        revised = {one.unit.sources[0] for one in found if one.status == "draft" and one.unit.origin == "revised"}
        own = self.translations()
        for item in self.items:
            text = own.get(item, "")
            is_current = self.written.get(text) == item.text or item.text.rstrip(".") + " " in text
            is_revised = item.text in revised and f" {item.number} " in text
            assert is_current or is_revised or item.text in named or self.doubted(), item


def merged(base, *sides):
    """Line by line. Where both sides change a line, the result has both."""
    original, changes = base.splitlines(keepends=True), []
    for side in (side.splitlines(keepends=True) for side in sides):
        steps = SequenceMatcher(None, original, side, autojunk=False).get_opcodes()
        changes += [(start, end, side[first:last]) for step, start, end, first, last in steps if step != "equal"]
    result, position = [], 0
    for start, end, new in sorted(changes):
        result += original[position:start] + new
        position = max(position, end)
    return b"".join(result + original[position:])


ACTIONS = {
    **dict.fromkeys(["edit_source", "correct", "update"], 4),
    **dict.fromkeys(["add", "remove", "approve", "restore"], 2),
    **dict.fromkeys(["bring_back", "move", "swap_keys", "rename_key", "rename_file", "reformat"], 1),
    **dict.fromkeys(["update_without_a_model", "update_and_die", "merge_two_branches"], 1),
}


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("kind", KINDS)
def test_no_history_loses_a_persons_text_learns_a_draft_or_passes_a_stale_text(kind, seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    history = History(KINDS[kind], f"{kind} {seed}")
    for action in history.rng.choices(list(ACTIONS), list(ACTIONS.values()), k=STEPS):
        print(action)
        getattr(history, action)()
        history.check()
