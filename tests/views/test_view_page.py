"""The web page, driven in Chromium."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect, sync_playwright
from view_samples import (
    CONTROLS,
    CONTROLS_SHOWN,
    HOSTILE,
    Json,
    acted,
    club_chat,
    framed,
    long_chat,
    said,
    span,
    team_chat,
)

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

    def open_page(analyses: list[Json], title: str = "Team", width: int = 1280, height: int = 760) -> Page:
        write_html(iter(analyses), path, title=title)
        tab.set_viewport_size({"width": width, "height": height})
        tab.goto(path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)  # type: ignore[call-overload]
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert set(events) == {path.as_uri()}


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
    expect(page.locator(".message .left-out")).to_have_text("Not read: the last 480 lines")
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
    first["act"], second["act"], second["resolved_text"] = "question", "offer", f"ran [{HOSTILE}]"
    asked = acted(2, HOSTILE, "question", HOSTILE, channel=HOSTILE)
    page = show([first, second, asked], title=f"</title>{HOSTILE}")
    expect(page.locator(".quote")).to_have_text([HOSTILE, f"ran [{HOSTILE}]"])
    page.locator("#commitments .entry").click()
    expect(page.locator(".message")).to_have_count(2)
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
    assert listed(page) == [7774, 7777]
    page.locator("#filters button").click()
    expect(page.locator('[data-index="7774"]')).to_be_in_viewport()


def test_a_phone_in_the_dark(show: Open) -> None:
    page = show([*team_chat(), said(9, "n" * 200, "x" * 3000)], title="t" * 200, width=360)
    page.click("#next-earlier")
    expect(page.locator("#inspector")).to_be_in_viewport(ratio=1)
    expect(page.locator(".lit")).to_be_in_viewport()
    assert page.evaluate("[document.documentElement, log].every(e => e.scrollWidth <= e.clientWidth)")
    page.click("#browse")
    page.locator("#graph .person", has_text="mei").click()
    expect(page.locator('[data-index="5"]')).to_be_visible()
    page.click("#theme")
    expect(page.locator("main")).to_have_css("background-color", "rgb(21, 23, 28)")


def test_the_overview_leads_to_threads_and_back(show: Open) -> None:
    page = show(club_chat())
    expect(page.locator("#questions .entry")).to_have_text(
        [re.compile("Zoë.*asked 2 times.*% sure.*café key")]
    )
    expect(page.locator("#commitments .entry")).to_have_text(
        [re.compile(r"cy→ bo.*by Friday.*Will do \[return the drill]"), re.compile("Zoë.*done.*unsure 55%")]
    )
    expect(page.locator("#helpers .entry")).to_have_text("cy 1 answer, typically in 1 min, to bo (1)")
    page.locator("#commitments .entry").first.click()
    expect(page.locator('[data-index="2"]')).to_be_focused()
    assert (listed(page), page.url.split("#")[1]) == ([1, 2], "thread=1&message=2")
    page.go_back()
    expect(page.locator("#questions")).to_be_in_viewport()


def test_analyses_without_acts_or_links_still_open(show: Open) -> None:
    expect(show(team_chat()).locator("#overview")).to_contain_text("have no acts")
    page = show([{"id": "0", "speaker": "ana", "text": "why?", "frames": []}])
    assert listed(page) == [0]
    expect(page.locator("#overview")).to_be_hidden()


def test_an_implied_action_lights_its_words_in_the_earlier_message(show: Open) -> None:
    page = show(club_chat())
    expect(page.locator(".borrowed bdi")).to_have_text("= Will do [return the drill]")
    page.locator(".borrowed").get_by_role("button", name="return").click()
    expect(page.locator('[data-index="1"] .argument')).to_have_text(["return", "the drill", "by Friday"])
    expect(page.locator("#inspector")).to_contain_text("cy left unsaid")


def test_the_address_holds_the_state(show: Open) -> None:
    page = show(team_chat())
    page.locator("#people button", has_text="ana").click()
    page.locator("#search").press_sequentially("fixed")
    press(page, "Enter", "l")
    expect(page).to_have_url(re.compile("#person=ana&q=fixed&message=2&action=1$"))
    page.reload()
    expect(page.locator(".lit")).to_have_text("fixed")
    expect(page.locator("#filters button")).to_have_text(["ana ×", "“fixed” ×"])
    page.go_back()
    expect(page.locator("#filters button")).to_have_text(["ana ×"])
    page.evaluate("location.hash = 'thread=gone&message=7&action=x'")
    expect(page.locator('[data-index="7"]')).to_be_focused()
    expect(page.locator("#notice")).to_contain_text("not in this page")


def test_a_parent_outside_the_filters_joins_them(show: Open) -> None:
    page = show(team_chat())
    page.fill("#search", "last week")
    page.click("button.reply")
    assert listed(page) == [0, 6]
    expect(page.locator('[data-index="0"] .guest')).to_be_visible()
    expect(page.locator("#status")).to_have_text("1 of 8 messages")
    page.go_back()
    expect(page.locator(".message")).to_have_count(1)


def test_the_reader_keeps_their_place_and_next_goes_forwards(show: Open) -> None:
    page = show(long_chat(600))
    page.click("#next-earlier")
    page.evaluate("log.scrollTop = log.scrollHeight / 2")
    row = page.locator('[data-index="310"]')
    row.evaluate("row => row.scrollIntoView()")
    for undo in (page.locator("#filters button").click, page.go_back):
        page.fill("#search", "ticket 5")
        undo()
        expect(row).to_be_in_viewport()
    page.click("#next-earlier")
    expect(row.locator(".lit")).to_be_visible()
    press(page, "Escape", "End", "e", "e")
    expect(page.locator('[data-index="599"] .lit')).to_be_visible()
    expect(page.locator("#notice")).to_contain_text("none further on")


def test_search_folds_letters_and_finds_addressees(show: Open) -> None:
    page = show([*club_chat(), acted(8, "bo", "statement", "👩‍🔧 Straße cafe\u0301!")])
    for query, found, hits in [
        ("WHO'S", [0], ["who\u2019s"]),
        ("i\u2019ll", [6], ["I'll"]),
        ("strasse café", [8], ["Straße cafe\u0301"]),
        ("zoe", [0, 3, 5, 6, 7], ["Zoë"] * 5),
    ]:
        page.fill("#search", query)
        assert (listed(page), page.locator(".hit").all_text_contents()) == (found, hits)
    page.fill("#search", "retu")
    press(page, "Enter", "l")
    expect(page.locator(".lit")).to_have_text("return")
    expect(page.locator(".lit .hit")).to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_counts_agree_and_bots_can_be_hidden(show: Open) -> None:
    page = show([*club_chat(), acted(8, "Talbot", "social", "hi", addressee="nobody")])

    def counts() -> list[list[str]]:
        return [page.locator(name).all_text_contents() for name in ("#people small", "#graph .count")]

    expect(page.locator("#totals")).to_have_text("9 messages · 5 threads · 5 people")
    assert counts() == [["4", "2", "1", "1", "1"]] * 2
    assert page.locator(".edge-count").all_text_contents() == ["1", "1"]
    page.click("#hide-bots")
    expect(page.locator("#people-count")).to_have_text("4 of 5 people")
    assert counts() == [["4", "2", "1", "1"]] * 2
    page.locator("#people button", has_text="Zoë").click()
    expect(page.locator("#status")).to_have_text("5 of 9 messages: wrote 4, received 1")
    page.get_by_role("button", name="Hide Zoë").click()
    assert listed(page) == [1, 2, 3, 8]


def test_only_web_addresses_are_links(show: Open) -> None:
    text = "ftp://a.org data:text/html,x http:// 见https://b.org/路径。好 HTTP://c.org/\u202egpj.exe, [http://d.org]"
    page = show([*club_chat(), acted(8, "bo", "statement", text)])
    links = page.locator(".text a")
    expected = ["https://example.org/a_(b)?c=1", "https://b.org/路径", "HTTP://c.org/", "http://d.org"]
    assert links.all_text_contents() == [link.get_attribute("href") for link in links.all()] == expected


@pytest.mark.parametrize("size", [(360, 640), (640, 320), (932, 430)])
def test_small_screens_leave_room_for_the_log_and_for_browsing(show: Open, size: tuple[int, int]) -> None:
    page = show(long_chat(90), "t" * 90, *size)
    page.click("#next-earlier")
    expect(page.locator(".lit")).to_be_in_viewport(ratio=1)
    assert page.evaluate("log.clientHeight") > 0.35 * size[1]
    page.click("#browse")
    assert page.evaluate("browser.clientHeight") > 0.8 * size[1]
    assert page.evaluate(
        "[document.documentElement, log, browser].every(e => e.scrollWidth <= e.clientWidth)"
    )
    page.locator("#threads button").last.click()
    expect(page.locator("#log")).to_be_visible()
    expect(page.locator("#filters button")).to_be_in_viewport(ratio=1)
