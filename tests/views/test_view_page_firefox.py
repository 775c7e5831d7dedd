"""One walk through the page in Firefox, over the parts in which browsers differ most."""

import os
import shutil
import socket

import pytest
from marionette_driver import Wait
from marionette_driver.marionette import Marionette
from view_samples import club_chat, long_chat

from modeling_polar.views import write_html


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        reason = "Firefox is not on PATH (on Debian: apt-get install firefox-esr)"
        (pytest.fail if "CI" in os.environ else pytest.skip)(reason)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = Marionette(bin=program, port=port, headless=True, gecko_log=str(tmp_path / "firefox.log"))
    browser.start_session()
    browser.set_window_rect(width=1280, height=900)
    yield browser
    browser.cleanup()


def test_links_history_search_and_the_readers_place(firefox, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def texts(selector):
        return [node.get_property("textContent") for node in firefox.find_elements("css selector", selector)]

    def wait(condition):
        Wait(firefox, timeout=20).until(lambda _: condition())

    def top_of(index):
        rows = firefox.find_elements("css selector", f'[data-index="{index}"]')
        return round(rows[0].rect["y"]) if rows else None

    write_html([*club_chat(), *long_chat(2_000)[30:]], tmp_path / "chat.html", title="Club")
    firefox.navigate((tmp_path / "chat.html").as_uri())
    find("#commitments .entry").click()
    wait(lambda: texts("#filters button") == ["Thread B ×"])
    find(".borrowed .predicate").click()
    assert texts(".argument") == ["return", "the drill", "by Friday"]
    firefox.go_back()
    wait(lambda: texts("#questions .quote") == ["who\u2019s got the café key"])

    firefox.navigate(f"{(tmp_path / 'chat.html').as_uri()}#message=1500")
    wait(lambda: top_of(1478))
    before = top_of(1478)
    find("#search").send_keys("who's got the cafe")
    assert texts(".hit") == ["who\u2019s got the café"]
    find("#filters button").click()
    assert top_of(1478) == pytest.approx(before, abs=5)
    firefox.refresh()
    assert top_of(1478) == pytest.approx(before, abs=5)
