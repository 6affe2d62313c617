"""The page, in Chromium."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
HOSTILE = "<img src=x onerror=\"document.title='run'\"> stays text"
MESSAGES = {"hello": "Hello, {name}", "game": "New Game", "<i>odd</i>": HOSTILE}

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Also fails on any error in a script, and on any request that leaves the server."""
    faults = []

    def run(server, **settings):
        page = browser.new_context(**settings).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        page.goto(server.url)
        return page

    yield run
    for context in browser.contexts:
        context.close()
    assert faults == []


def saved(key):
    return json.loads(Path("ko.json").read_bytes())[key]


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
        page.keyboard.press("Control+Enter") if syllable == "이" else None
    page.keyboard.insert_text("임")
    page.keyboard.press("Control+Enter")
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


def test_a_change_to_another_text_on_disk_needs_no_reload(reviewing, visit):
    page = visit(reviewing(MESSAGES))
    page.locator("#cards textarea").first.fill("새 게임")
    Path("ko.json").write_bytes(Path("ko.json").read_bytes().replace("초안 Hello".encode(), "안녕".encode()))
    page.keyboard.press("Control+Enter")
    expect(page.locator("#left")).to_have_text("2 of 3 left")
    assert (saved("game"), saved("hello")) == ("새 게임", "안녕, {name}")


def test_a_long_list_is_paged_searched_and_filtered_on_a_phone(reviewing, visit):
    messages = MESSAGES | {f"key{n}": f"Open note {n} {'x' * 80}" for n in range(100)}
    settings = {"viewport": {"width": 360, "height": 700}, "http_credentials": {"username": "", "password": "k"}}
    page = visit(reviewing(messages, "--api_key", "k"), **settings)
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
