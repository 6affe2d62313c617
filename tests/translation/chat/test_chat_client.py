import threading

import pytest

from omgim import InputError, OmgimError, Translator
from omgim.translation.chat.client import KEY_VARIABLE

KEY = "sk-0123456789"


def translate(chat, **options):
    return Translator.from_pretrained("tiny", base_url=chat.url, **options).translate(["Save"])


def test_a_busy_server_is_asked_again_when_it_says(chat):
    chat.script = [(429, {}, {"Retry-After": "7"}), (503, b"", {"Retry-After": "9999"}), (200, b"<html>", {}), "저장"]
    assert translate(chat) == ["저장"]
    assert chat.pauses == [7, 60, 4]


@pytest.mark.parametrize(
    ("answer", "message", "tries", "status"),
    [
        ((429, {"error": {"message": "Slow\ndown\x1b"}}, {}), r"429 \(Slow down\), after 5 tries", 5, 1),
        ((200, {"choices": []}, {}), "other than a chat completion", 5, 1),
        ({"message": {"content": 5}}, "other than a chat completion", 5, 1),
        ((200, b" " * 2**21, {}), "over 1 MB", 1, 1),
        ((404, {"detail": "No such model"}, {}), r"404 \(No such model\).* called tiny", 1, 2),
        ((401, {}, {}), f"Put its key in .* {KEY_VARIABLE}", 1, 2),
    ],
    ids=range(6),
)
def test_a_lasting_fault_ends_in_one_message(chat, answer, message, tries, status):
    chat.script = [answer] * 9
    with pytest.raises(OmgimError, match=message) as raised:
        translate(chat)
    assert (len(chat.requests), raised.value.exit_status) == (tries, status)


def test_a_dead_server_is_named(chat):
    chat.stop()
    with pytest.raises(OmgimError, match=f"{chat.url} cannot be reached .* after 5 tries. Start the server"):
        translate(chat)


def test_a_silent_server_times_out(chat):
    over = threading.Event()
    chat.script = [lambda text: over.wait(30) and text] * 2
    with pytest.raises(OmgimError, match=r"no answer within 0.05 seconds, after 2 tries.*--timeout"):
        translate(chat, timeout=0.05)
    over.set()


def test_text_follows_no_redirect_and_no_proxy_from_loopback(chat, chats, monkeypatch):
    other = chats()
    monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setattr("os.getpid", lambda: 0)  # for a new pool of connections
    chat.script = [(307, b"", {"Location": f"{other.url}/chat/completions"})]
    with pytest.raises(OmgimError, match="follows no redirect"):
        translate(chat)
    assert not other.requests


def test_no_key_but_its_own_is_sent_and_that_is_never_shown(chat, monkeypatch):
    for name in ("HF_TOKEN", "OPENAI_API_KEY", "OMGIM_API_KEY"):
        monkeypatch.setenv(name, "another-secret")
    translate(chat)
    assert "secret" not in str(chat.requests[0].headers) and "Authorization" not in chat.requests[0].headers
    monkeypatch.setenv(KEY_VARIABLE, f"{KEY}\n")
    chat.script = [f"키 {KEY}", f"키 {KEY}", (401, {"error": f"{KEY} is wrong"}, {})]
    assert translate(chat) == ["Save"]
    with pytest.raises(OmgimError, match=r"\(\*\*\* is wrong\). Check the key"):
        translate(chat)
    assert chat.requests[-1].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("form", ["{url}/", " {url} ", "{url}/chat/completions"])
def test_an_address_may_be_pasted_in_any_form(chat, form):
    Translator.from_pretrained("tiny", base_url=form.format(url=chat.url)).translate(["Save"])
    assert chat.requests[0].path == "/v1/chat/completions"


@pytest.mark.parametrize(
    "address",
    ["", "localhost:1/v1", "ftp://localhost", "http://", "http://localhost:99999", "http://[", "http://a..b",
     f"http://me:{KEY}@localhost/v1", f"http://localhost/v1?key={KEY}"],
)  # fmt: skip
def test_a_bad_address_is_refused_before_it_is_used_and_not_repeated(address):
    with pytest.raises(InputError, match="address") as raised:
        Translator.from_pretrained("tiny", base_url=address)
    assert KEY not in str(raised.value)
