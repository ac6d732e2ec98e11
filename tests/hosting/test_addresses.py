"""No address that we write may assume that the site is at the root of its host."""

import re
from pathlib import Path

import pytest

from cfcore.errors import InputError
from cfcore.hosting import public_url
from cfcore.web.http.addresses import address
from tests.web.test_guard import client

ROOT = Path(__file__).parents[2]
ROOT_RELATIVE = re.compile(
    r"""\b(href|src|action|formaction)\s*[=:]\s*f?\\?["'`]/(?!/)"""  # HTML, or an element made by a script
    r"""|(\bfetch|\bimport|\burl|EventSource|sendBeacon|location\.\w+)\(\s*["'`]?/(?!/)"""
    r"""|location(\.origin \+|\s*=) ["'`]/"""
    r"""|\]\(/(?!/)"""  # Markdown
    r"""|\bst\.(link_button|page_link|image)\([^)]*["']/"""
    r"""|\.(set|delete)_cookie\((?![\s\S]{0,200}path=address)"""
)


@pytest.mark.parametrize(
    "line",
    [
        '<a href="/people">',
        "const href = `/sign-in`;",
        'fetch("/api/room")',
        "[Home](/)",
        'st.link_button("Join", f"/join/{code}")',
        'response.set_cookie("room", code)',
    ],
)
def test_the_search_finds_each_kind_of_slip(line):
    assert ROOT_RELATIVE.search(line)


def test_every_address_goes_through_the_helper():
    """Write `address("/path")`: from web/http/addresses.py, in a template, or from assets/link.js."""
    files = [path for folder in ("cfcore/web", "pages") for path in (ROOT / folder).rglob("*")]
    texts = {
        path: path.read_text("utf-8") for path in files if path.suffix in (".py", ".html", ".js", ".css")
    }
    slips = [
        f"{path.relative_to(ROOT)}: {text[slip.start() :][:60]}"
        for path, text in texts.items()
        for slip in ROOT_RELATIVE.finditer(text)
    ]
    assert slips == []


def test_a_public_address_keeps_the_case_of_its_path(monkeypatch):
    monkeypatch.setenv("CFLAB_PUBLIC_URL", "HTTPS://Hub.example.edu:443/user/Ann%40x/proxy/8501/")
    assert public_url() == "https://hub.example.edu/user/Ann%40x/proxy/8501"
    assert address("/people") == "/user/Ann%40x/proxy/8501/people"
    assert address("https://other.test/people") == "https://other.test/people"


@pytest.mark.parametrize("path", ["/a b", '/a"b', "//cf", "/cf/..", "/cf;x", "/cf?x=1"])
def test_a_path_that_cannot_be_served_is_refused(monkeypatch, path):
    monkeypatch.setenv("CFLAB_PUBLIC_URL", f"https://www.example.edu{path}")
    with pytest.raises(InputError, match="CFLAB_PUBLIC_URL"):
        public_url()


@pytest.mark.parametrize("arrives_with", ["/cf", ""])
def test_the_guard_holds_whether_or_not_the_proxy_strips_the_prefix(monkeypatch, arrives_with):
    monkeypatch.setenv("CFLAB_PUBLIC_URL", "https://www.example.edu/cf")
    browser = client("https://www.example.edu")
    assert "Path=/cf/" in browser.get(f"{arrives_with}/").headers["set-cookie"]
    assert browser.get(f"{arrives_with}/_stcore/metrics").status_code == 404
    assert 'href="/cf/"' in browser.get(f"{arrives_with}/fail/bug").text
    origins = ("https://www.example.edu", "https://other.test")
    posts = [browser.post(f"{arrives_with}/api/echo", headers={"origin": origin}) for origin in origins]
    assert [post.status_code for post in posts] == [200, 403]
    assert browser.get("/cf?a=1", follow_redirects=False).headers["location"] == "/cf/?a=1"
