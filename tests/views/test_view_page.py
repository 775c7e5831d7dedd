"""The web page, driven in Chromium."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect, sync_playwright
from view_samples import CONTROLS, CONTROLS_SHOWN, HOSTILE, Json, framed, long_chat, said, span, team_chat

from modeling_polar.views import write_html

Open = Callable[..., Page]


@pytest.fixture(scope="module")
def tab() -> Iterator[Page]:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        reason = "Chromium is not on PATH (on Debian: apt-get install chromium)"
        (pytest.fail if "CI" in os.environ else pytest.skip)(reason)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser.new_page(offline=True)
        browser.close()


@pytest.fixture
def show(tab: Page, tmp_path: Path) -> Iterator[Open]:
    """Opens a chat's page, and checks afterwards that it had no error and requested nothing else."""
    path = tmp_path / "chat.html"
    events: list[str] = []
    listeners: dict[str, Callable[..., None]] = {
        "pageerror": lambda error: events.append(str(error)),
        "console": lambda message: events.append(message.text),
        "request": lambda request: events.append(request.url),
    }

    def open_page(analyses: list[Json], title: str = "Team", width: int = 1280) -> Page:
        write_html(iter(analyses), path, title=title)
        tab.set_viewport_size({"width": width, "height": 760})
        tab.goto(path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)  # type: ignore[call-overload]
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert events == [path.as_uri()]


def press(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)


def listed(page: Page) -> list[int]:
    return list(page.locator(".message").evaluate_all("rows => rows.map(row => +row.dataset.index)"))


def test_a_predicate_lights_its_arguments_across_turns(show: Open) -> None:
    page = show(team_chat())
    page.get_by_role("button", name="fixed").click()
    expect(page.locator(".argument")).to_have_text(["The nightly build", "this morning"])
    expect(page.locator('[data-index="0"] .argument.earlier')).to_have_attribute("data-label", "what")
    expect(page.locator(".tie")).to_have_count(1)
    expect(page.locator("#inspector")).to_contain_text("ana, 2 messages earlier")
    expect(page.locator("#inspector")).to_contain_text("bo left unsaid")
    press(page, "Escape")
    expect(page.locator(".argument, .tie")).to_have_count(0)


def test_arcs_doubts_and_notes(show: Open) -> None:
    page = show(team_chat())
    expect(page.locator(".arc")).to_have_count(5)
    expect(page.locator(".arc.unsure")).to_have_count(1)
    expect(page.locator('[data-index="6"] .doubt')).to_have_text(["unsure 50%", "unsure 41%"])
    expect(page.locator(".left-out")).to_have_text("Not read: the last 480 lines")
    expect(page.locator(".bot")).to_have_text("for bot 100%, reply")
    expect(page.locator("#graph .edge")).to_have_count(5)


def test_filters_and_search(show: Open) -> None:
    page = show(team_chat())
    page.locator("#threads button", has_text="dumplings").click()
    assert listed(page) == [1, 4]
    page.locator("#filters button").click()
    page.locator("#graph .person", has_text="mei").press("Enter")
    assert listed(page) == [5, 7]
    press(page, "Escape", "/")
    page.keyboard.type("WEEK?")
    assert listed(page) == [6]
    expect(page.locator(".hit")).to_have_text("week?")
    page.fill("#search", "(.*")
    expect(page.locator("#log")).to_contain_text("No messages")


def test_the_keyboard_reaches_everything(show: Open) -> None:
    page = show(team_chat())
    press(page, "j", "ArrowDown", "l")
    expect(page.locator(".lit")).to_have_text("wants")
    press(page, "e", "e")
    expect(page.locator(".argument")).to_have_text(["小城之春", "我", "不太"])
    press(page, "r", "t")
    expect(page.locator('[data-index="5"]')).to_be_focused()
    assert listed(page) == [5, 7]
    press(page, "?")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.get_by_role("dialog").get_by_role("button").press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_users_text_stays_text(show: Open) -> None:
    first = said(0, HOSTILE, f"<!--{CONTROLS}\r\n👩‍🔧 e\u0301 {HOSTILE}", channel=HOSTILE, left_out=[HOSTILE])
    second = framed(
        said(1, CONTROLS, "ran", first, channel=HOSTILE), "ran", **{HOSTILE: span(first, HOSTILE)}
    )
    page = show([first, second], title=f"</title>{HOSTILE}")
    press(page, "e")
    assert page.locator(".argument").text_content() == HOSTILE
    expect(page.locator(".speaker")).to_have_text([HOSTILE, CONTROLS_SHOWN])
    expect(page.locator(".text").first).to_contain_text(CONTROLS_SHOWN)
    assert page.title() == f"</title>{HOSTILE}"
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_channels_missing_messages_and_missing_fields(show: Open) -> None:
    here, there = said(0, "ana", "the kettle", channel="a"), said(0, "bo", "our server", channel="b")
    gone = said(7, "cy", "the lamp")
    answer = framed(said(1, "cy", "fixed", here, channel="a"), "fixed", ARG1=span(here, "the kettle"))
    orphan = framed(said(8, "bo", "sold", gone, channel="b"), "sold", ARG1=span(gone, "the lamp"))
    bare = {"id": "9", "speaker": "dev", "text": "", "reply_score": float("nan")}
    page = show([here, there, answer, orphan, bare])
    press(page, "e")
    expect(page.locator(".argument")).to_have_text("the kettle")
    press(page, "e")
    expect(page.locator("#inspector")).to_contain_text("outside this page")
    page.select_option("#channel", "b")
    assert listed(page) == [1, 3]


def test_a_predicate_deep_in_a_tall_message_comes_into_sight(show: Open) -> None:
    page = show([framed(said(0, "ana", "line\n" * 200 + "it crashed"), "crashed", ARG1="it")])
    press(page, "l")
    expect(page.locator(".lit")).to_be_in_viewport()


def test_an_empty_chat(show: Open) -> None:
    page = show([])
    press(page, "j", "l", "e", "r", "t", "End")
    expect(page.locator("#log")).to_contain_text("No messages")


def test_ten_thousand_messages_keep_the_document_small(show: Open) -> None:
    page = show(long_chat(10_000))
    press(page, "End")
    expect(page.locator('[data-index="9999"]')).to_be_in_viewport()
    page.evaluate("log.scrollTop = log.scrollHeight / 2")
    expect(page.locator('[data-index="5000"]')).to_be_attached()
    assert page.evaluate("document.querySelectorAll('*').length") < 4_000
    page.fill("#search", "ticket 7777")
    assert listed(page) == [7777]
    press(page, "Enter", "r")
    expect(page.locator('[data-index="7774"]')).to_be_in_viewport()


def test_a_phone_in_the_dark(show: Open) -> None:
    page = show([*team_chat(), said(9, "n" * 200, "x" * 3000)], title="t" * 200, width=360)
    page.click("#next-earlier")
    expect(page.locator("#inspector")).to_be_in_viewport(ratio=1)
    expect(page.locator(".lit")).to_be_in_viewport()
    assert page.evaluate("[document.documentElement, log].every(e => e.scrollWidth <= e.clientWidth)")
    page.click("#browse")
    expect(page.locator("#graph")).to_be_in_viewport()
    page.click("#theme")
    expect(page.locator("main")).to_have_css("background-color", "rgb(21, 23, 28)")
