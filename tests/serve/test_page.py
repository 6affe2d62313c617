"""The page, in Chromium."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from omgim.cli.main import main

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
HOSTILE = "<img src=x onerror=\"document.title='run'\"> stays text"
MESSAGES = {"hello": "Hello, {name}", "game": "New Game", "<i>odd</i>": HOSTILE}

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture(scope="module")
def tab(browser):
    """A new one takes longer than most tests. Each server has its own port, and so its own storage."""
    return browser.new_context(has_touch=True, http_credentials={"username": "", "password": "k"}).new_page()


@pytest.fixture
def visit(tab, start):
    """Also fails on any error in a script, and on any request that leaves the server."""
    faults, servers = [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: request.url.startswith(tuple(servers)) or faults.append(request.url),
    }

    def run(server, width=1000):
        servers.append(server.url)
        tab.set_viewport_size({"width": width, "height": 700})
        tab.goto(server.url)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield run
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    for other in tab.context.pages[1:]:
        other.close()
    tab.goto("about:blank")  # or this page's last request would count against the next test
    assert faults == []


def saved(key):
    return json.loads(Path("ko.json").read_bytes())[key]


def edit(name, old, new):
    assert old.encode() in Path(name).read_bytes()
    Path(name).write_bytes(Path(name).read_bytes().replace(old.encode(), new.encode()))


def card(page, words):
    return page.locator("#cards article", has_text=words)


def field(page, words):
    return card(page, words).locator("textarea")


def correct(page, words, text):
    field(page, words).fill(text)
    page.keyboard.press("Control+Enter")


def read(page):
    """For as long as the page takes a card to be unread."""
    page.wait_for_timeout(520)


def test_a_review_from_the_keyboard(reviewing, visit):
    server = reviewing(MESSAGES)
    page = visit(server)
    expect(page.locator("#cards textarea").first).to_be_focused()
    expect(page.locator("#cards mark")).to_have_text("Game")

    page.keyboard.press("Control+a")
    input_method = page.context.new_cdp_session(page)
    page.keyboard.insert_text("새 게")
    for syllable in "ㅇ이임":
        input_method.send("Input.imeSetComposition", {"text": syllable, "selectionStart": 1, "selectionEnd": 1})
    hidden_key = {"key": "Process", "code": "Enter", "windowsVirtualKeyCode": 229, "modifiers": 2}
    input_method.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **hidden_key})
    expect(page.locator("#left")).to_have_text("2 of 3 left")
    assert saved("game") == server.translate("New Game")[1]["translatedText"] == "새 게임"

    page.keyboard.press("Control+a")
    page.keyboard.insert_text("안녕하세요")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#cards .error").first).to_contain_text("lacks {name}")
    page.keyboard.press("Alt+z")
    expect(page.locator("#left")).to_have_text("3 of 3 left")
    expect(page.locator("#cards textarea:focus")).to_have_value("새 게임")
    assert saved("game") == server.translate("New Game")[1]["translatedText"] == "초안 New Game"


@pytest.mark.parametrize("way", ["click", "tap", "key"])
def test_approving_twice_in_a_row_approves_one_card_and_shows_it(reviewing, visit, way):
    page = visit(reviewing({key: f"Open note {key}" for key in "abc"}))
    expect(field(page, "note a")).to_be_focused()
    box = page.locator(".approve").first.bounding_box()
    # The second comes as soon as the next card is in place, however busy this machine is.
    page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
    for _ in range(2):
        if way == "key":
            page.keyboard.press("Control+Enter")
        else:
            (page.mouse.click if way == "click" else page.touchscreen.tap)(box["x"] + 9, box["y"] + 9)
        expect(card(page, "note a")).to_have_count(0)
    page.fill("#search", "note")  # which is answered after any approval
    expect(page.locator("#matching")).to_have_text("Matching: 2")
    expect(page.locator("#approved .text")).to_have_text(["Open note a", "초안 Open note a"])


@pytest.mark.parametrize(
    ("name", "old", "new", "shown"),
    [
        ("ko.json", "초안 New Game", "새 놀이", "Approved meanwhile새 놀이"),
        ("en.json", "New Game", "New Match", "Earlier sourceNew Game"),
        ("ko.json", '"game": "초안 New Game",', "", "no longer have this text"),
    ],
)
def test_typed_text_outlasts_a_change_on_disk_and_a_reload(reviewing, visit, name, old, new, shown):
    page = visit(reviewing(MESSAGES))
    field(page, "New Game").fill("새 게임")
    edit(name, old, new)
    before = Path("ko.json").read_bytes()
    for step in (page.reload, lambda: page.keyboard.press("Control+Enter")):
        step()
        expect(field(page, "· game")).to_have_value("새 게임")
        expect(card(page, "· game").locator(".conflict")).to_contain_text(shown)
    assert Path("ko.json").read_bytes() == before
    card(page, "· game").locator(".discard").click()
    expect(page.locator(".conflict:visible")).to_have_count(0)


def test_text_typed_on_a_block_follows_it_when_its_source_changes(reviewing, visit):
    page = visit(reviewing("# Notes\n\nOpen the note now.\n", names=("en.md", "ko.md")))
    expect(page.locator("#cards article")).to_have_count(2)
    edit("en.md", "note now", "note later")
    correct(page, "Open the", "메모를 여세요.")
    expect(card(page, "later").locator(".conflict")).to_contain_text("Earlier sourceOpen the note now.")
    page.reload()
    expect(field(page, "later")).to_have_value("메모를 여세요.")
    correct(page, "later", "나중에 메모를 여세요.")
    expect(page.locator("#left")).to_have_text("1 of 2 left")
    assert Path("ko.md").read_bytes().decode() == "# 초안 Notes\n\n나중에 메모를 여세요.\n"


def test_the_keys_stay_with_their_card_through_a_change_to_another_and_a_reload(reviewing, visit):
    page = visit(reviewing({f"key{n}": f"Open note {n}." for n in range(1, 41)}))
    page.click("#more")
    field(page, "note 35.").fill("35번 메모")
    field(page, "note 36.").focus()
    page.reload()
    expect(field(page, "note 36.")).to_be_focused()
    expect(field(page, "note 35.")).to_have_value("35번 메모")
    field(page, "note 35.").focus()
    edit("ko.json", "초안 Open note 2.", "2번 메모")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#approved .text")).to_have_text(["Open note 35.", "35번 메모"])
    assert (saved("key35"), saved("key2")) == ("35번 메모", "2번 메모")


def test_two_pages_work_side_by_side(reviewing, visit):
    server = reviewing(MESSAGES)
    one = visit(server)
    other = one.context.new_page()
    other.goto(server.url)
    field(one, "Hello").fill("안녕, {name}")
    correct(one, "New Game", "새 게임")
    correct(other, "Hello", "{name}님")
    expect(other.locator("#left")).to_have_text("1 of 3 left")
    for page in (other, one):
        page.reload()
    expect(field(one, "Hello")).to_have_value("안녕, {name}")
    expect(card(one, "Hello").locator(".conflict")).to_contain_text("Approved meanwhile{name}님")
    one.click(".undo")
    expect(field(one, "New Game")).to_have_value("새 게임")
    correct(one, "Hello", "안녕, {name}")
    expect(one.locator("#approved .text")).to_have_text(["Hello, {name}", "안녕, {name}"])
    other.click(".undo")
    expect(other.locator("#alert")).to_contain_text("has changed since")
    assert (saved("game"), saved("hello")) == ("초안 New Game", "안녕, {name}")


def test_a_broken_link_or_a_stray_tag_is_refused(reviewing, visit):
    page = visit(reviewing({"a": 'Read <a href="https://a.example/">the guide</a>'}))
    before, link = Path("ko.json").read_bytes(), '<a href="https://a.example/">안내서</a>'
    damaged = (link.replace(' href="https://a.example/"', ""), link.replace('/">', "/>"), link.replace("a.ex", "b.ex"))
    for text in (*damaged, f"<b>{link}", f"{link}</b>", f"{link}](url)"):
        field(page, "Read").fill(text)
        with page.expect_response("**/review/approve") as answer:
            page.keyboard.press("Control+Enter")
        assert answer.value.status == 400, text
        expect(page.locator("#cards .error")).to_have_text(f"Not approved. {answer.value.json()['error']}")
    assert Path("ko.json").read_bytes() == before
    correct(page, "Read", link)
    expect(page.locator("#left")).to_have_text("0 of 1 left")


def test_identical_headings_keep_their_own_texts(reviewing, visit):
    page = visit(reviewing("# Usage\n\nOpen it.\n\n# Usage\n\nSave it.\n", names=("en.md", "ko.md")))
    headings = field(page, "Usage")
    for at, text in enumerate(("여는 법", "저장하는 법")):
        headings.nth(at).fill(text)
    page.fill("#search", "usage")
    expect(page.locator("#cards article")).to_have_count(2)
    assert [one.input_value() for one in headings.all()] == ["여는 법", "저장하는 법"]
    headings.last.press("Control+Enter")
    expect(page.locator("#matching")).to_have_text("Matching: 1")
    assert Path("ko.md").read_bytes().decode() == "# 초안 Usage\n\n초안 Open it.\n\n# 저장하는 법\n\n초안 Save it.\n"


def test_only_a_text_of_several_lines_takes_a_line_break(reviewing, visit):
    page = visit(reviewing({"one": "Save it", "two": "Open it\nClose it"}))
    for words in ("Save it", "Open it"):
        field(page, words).fill("가나")
        for key in ("ArrowLeft", "Enter", "End"):
            page.keyboard.press(key)
        page.keyboard.insert_text("\n다")  # as pasting does
        page.keyboard.press("Control+Enter")
        expect(card(page, words)).to_have_count(0)
    assert (saved("one"), saved("two")) == ("가나 다", "가\n나\n다")


def test_an_approval_whose_answer_is_lost_is_found_and_can_be_undone(reviewing, visit):
    page = visit(reviewing(MESSAGES))
    page.route("**/review/approve", lambda route: (route.fetch(), route.abort()), times=1)
    correct(page, "New Game", "새 게임")
    expect(page.locator("#approved .text")).to_have_text(["New Game", "새 게임"])
    expect(page.locator("#alert, #cards .error:visible")).to_have_text([""])
    page.keyboard.press("Alt+z")
    expect(page.locator("#left")).to_have_text("3 of 3 left")
    assert saved("game") == "초안 New Game"


def test_try_shows_a_correction_and_undoes_nothing(reviewing, visit):
    page = visit(reviewing(MESSAGES))
    page.click("text=Try")
    page.fill("#text", "New Game")
    expect(page.locator("#draft")).to_have_text("초안 New Game")
    page.click("a[href='#review']")
    correct(page, "New Game", "새 게임")
    expect(page.locator(".undo")).to_be_visible()
    page.click("text=Try")
    expect(page.locator("#draft")).to_have_text("새 게임")
    expect(page.locator(".undo")).to_be_hidden()
    page.keyboard.press("Alt+z")
    page.click("a[href='#review']")
    page.fill("#search", "hello")
    expect(page.locator("#matching")).to_have_text("Matching: 1")
    assert saved("game") == "새 게임"


def test_a_plural_shows_both_forms_and_its_comment(reviewing, visit):
    entry = '#. TRANSLATORS: in the tray\nmsgid "One note"\nmsgid_plural "%d notes"\nmsgstr[0] ""\n'
    page = visit(reviewing(entry, names=("ko.po", "ko.po")))
    expect(page.locator("#cards .about dd, .source")).to_have_text(["TRANSLATORS: in the tray", "One note", "%d notes"])


def test_each_approval_has_its_own_undo_and_a_search_keeps_its_count(reviewing, visit):
    page = visit(reviewing(MESSAGES))
    for words, text in (("New Game", "새 게임"), ("Hello", "{name}님")):
        correct(page, words, text)
        expect(card(page, words)).to_have_count(0)
    page.fill("#search", "hello")
    expect(page.locator("#matching")).to_have_text("Matching: 0")
    read(page)
    page.locator("#approved li", has_text="새 게임").locator(".undo").click()
    expect(page.locator("#left")).to_have_text("2 of 3 left")
    expect(page.locator("#matching")).to_have_text("Matching: 0")
    assert (saved("game"), saved("hello")) == ("초안 New Game", "{name}님")
    page.keyboard.press("Alt+z")
    expect(page.locator("#matching")).to_have_text("Matching: 1")


def test_every_language_of_a_project_is_mended_in_place_without_a_model(start, visit, models):
    Path("omgim.yaml").write_text('source_lang: en\nfiles: [{source: en.json, target: "{lang}.json"}]\n')
    texts = {"en": ("Keep for 30 days", "Hello, {name}"), "de": ("30 Tage behalten", "Hallo, {name}")}
    for lang, (keep, hello) in (texts | {"ko": ("30일 동안 보관", "안녕, {name}")}).items():
        Path(f"{lang}.json").write_bytes(json.dumps({"keep": keep, "hello": hello}, ensure_ascii=False).encode())
    assert main(["translate", "--input", "en.json", "--output", "ko.json", "--update"]) == 0
    models.clear()
    edit("en.json", "30", "60")
    edit("ko.json", "{name}", "{이름}")
    page = visit(start())
    expect(page.locator("#language option")).to_have_text(["German", "Korean"])
    expect(page.locator("#cards .why")).to_contain_text(["A person wrote this, but perhaps for another source"])
    page.select_option("#language", label="Korean")
    expect(page.locator("#cards .badge")).to_have_text(["broken", "stale"])
    expect(page.locator("#cards .why")).to_contain_text(["lacks {name}", "source has changed"])
    expect(page.locator("#cards del, #cards ins")).to_have_text(["30", "60"])
    for words, text in (("Hello", "{name}님"), ("Keep", "60일 동안 보관")):
        correct(page, words, text)
        expect(card(page, words)).to_have_count(0)
    assert main(["translate", "--input", "en.json", "--output", "ko.json", "--check", "--target_lang", "ko"]) == 0
    assert (saved("keep"), models) == ("60일 동안 보관", {})


def test_a_revised_draft_shows_how_much_of_it_is_a_persons(reviewing, visit):
    Path("ko.json").write_bytes('{"keep": "30일 동안 메모 보관"}'.encode())
    reviewing({"keep": "Keep notes for 30 days"})
    page = visit(reviewing({"keep": "Keep notes for 60 days"}))
    expect(page.locator("#cards .why")).to_contain_text("75% of this draft is a person's")
    expect(page.locator("#cards ins")).to_have_text(["60", "60일"])


def test_a_correction_is_offered_to_untouched_drafts_and_replaces_nothing(reviewing, visit):
    page = visit(reviewing({"a": "Library", "b": "Open the Library", "c": "Scan the Library", "d": "Save it"}))
    field(page, "Scan").fill("검색")
    correct(page, "· a", "보관함")
    expect(page.locator(".offer:visible ins")).to_have_text(["보관함"])
    expect(field(page, "Open")).to_have_value("초안 Open the Library")
    expect(field(page, "Scan")).to_have_value("검색")
    page.keyboard.press("Alt+z")
    expect(page.locator(".offer:visible")).to_have_count(0)
    correct(page, "· a", "서재")
    expect(page.locator(".offer:visible ins")).to_have_text(["서재"])
    read(page)
    card(page, "Open").locator(".use").dblclick()
    expect(field(page, "Open")).to_have_value("초안 Open the 서재")
    page.reload()
    expect(card(page, "Open").locator(".similar .text")).to_have_text(["Library", "서재"])
    assert saved("b") == "초안 Open the Library"


def test_a_card_and_try_show_the_pairs_that_a_draft_drew_on(reviewing, visit):
    Path("ko.json").write_bytes('{"a": "보관함"}'.encode())
    page = visit(reviewing({"a": "Library", "b": "Open the Library"}))
    expect(page.locator("#cards .similar > *")).to_have_text(["Drew on", "Library보관함"])
    page.click("text=Try")
    page.fill("#text", "Scan the Library")
    expect(page.locator("#answer .pair .text")).to_have_text(["Library", "보관함"])


def test_a_long_list_is_paged_searched_and_filtered_on_a_phone(reviewing, visit):
    messages = MESSAGES | {f"key{n}": f"Open note {n} {'x' * 80}" for n in range(100)}
    page = visit(reviewing(messages, "--api_key", "k"), width=360)
    expect(cards := page.locator("#cards article")).to_have_count(30)
    page.click("#more")
    expect(cards).to_have_count(60)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.fill("#search", "STAYS")
    expect(page.locator(".source")).to_have_text([HOSTILE])
    assert (page.locator("img, i").count(), page.title()) == (0, "omgim")
    page.fill("#search", "")
    page.select_option("#flag", "missing_words")
    expect(page.locator(".source")).to_have_text(["New Game"])


def test_trying_a_text(start, visit):
    page = visit(start())
    page.fill("#text", f"Game {HOSTILE}")
    expect(page.locator("#draft")).to_have_text(f"초안 Game {HOSTILE}")
    expect(page.locator("#answer .badge")).to_have_text(["missing words", "quality 0.20"])
    expect(page.locator("#answer dd")).to_have_text(["Game", *(f"초안{n} Game {HOSTILE}" for n in (1, 2, 3))])
