"""Tables, JSON records and the platforms' exports."""

from pathlib import Path

import pytest
from chats.support import json_lines, read, spoken, to_bytes, turns, zipped

from modeling_polar.chats import ChatError, ChatWarning, Message, read_chat

pytestmark = pytest.mark.filterwarnings("error::modeling_polar.chats.ChatWarning")


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", ", "])
def test_tables_with_titles_and_blank_rows(tmp_path: Path, separator: str) -> None:
    rows = [
        "Exported: today",
        "",
        "SENDER~Message Text",
        'Mia~"a, b;\n""c"""',
        "~",
        "SENDER~Message Text",
        "Kim~ok",
    ]
    messages = read(tmp_path, "\r\n".join(rows).replace("~", separator))
    assert turns(messages) == [("Mia", 'a, b;\n"c"'), ("Kim", "ok")]
    assert [m["id"] for m in messages] == ["3", "7"]


def test_table_columns(tmp_path: Path) -> None:
    text = "ID,Date,Time,AuthorID,Author,Content,Parent\n"
    text += "1,20.06.24,8:15,a,Mia,hi,\n2,20.06.24,8:16,b,Mia,yo,1.0\n"
    second = read(tmp_path, text)[1]
    assert (second["speaker"], second["reply_to"], second["timestamp"]) == (
        "Mia (2)",
        "1",
        "2024-06-20T08:16:00",
    )


def test_tsv_without_quoting(tmp_path: Path) -> None:
    assert turns(read(tmp_path, 'speaker\ttext\nMia\t"so" it goes\n')) == [("Mia", '"so" it goes')]


@pytest.mark.parametrize(
    ("row", "warning", "turn"),
    [
        ("Kim,a,b", "joined to the text", ("Kim", "a,b")),
        (",left", "no speaker", (None, "left")),
        ("Total", "too few cells", (None, "Total")),
    ],
)
def test_odd_rows_are_kept(tmp_path: Path, row: str, warning: str, turn: tuple[str | None, str]) -> None:
    with pytest.warns(ChatWarning, match=f"{warning}.*line 3"):
        assert turns(read(tmp_path, f"speaker,text\nMia,hi\n{row}\n"))[1] == turn


def test_a_newest_first_table_is_reversed(tmp_path: Path) -> None:
    rows = "".join(f"2024-06-2{day},Mia,{day}\n" for day in (3, 2, 1))
    with pytest.warns(ChatWarning, match="reversed"):
        assert [m["text"] for m in read(tmp_path, f"date,speaker,text\n{rows}")] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("day,text\nMon,hi\n", "line 1: no speaker column"),
        ('speaker,text\nMia,"open\nKim,ok\n', "line 2: the row's quoting"),
        ("text,speaker\na,b,Mia\n", "line 2: 3 cells"),
        ('{"speaker": "Mia", "text":\n{"speaker": "Kim", "text": "ok"}\n', "line 1: not valid JSON"),
        ('{"speaker": "Mia", "text": "a"}\n\n{"text": "b"}\n', 'line 3: the message has no "speaker"'),
        ('[{"speaker": "Mia", "text": "a"}, 4]', "message 2: expected a JSON object"),
    ],
)
def test_refusals_name_the_place(tmp_path: Path, text: str, error: str) -> None:
    with pytest.raises(ChatError, match=error):
        read(tmp_path, text)


def test_role_content_events(tmp_path: Path) -> None:
    chat = [
        {"role": "system", "content": "Be brief"},
        {"role": "user", "name": "mia", "content": [{"type": "image"}, {"type": "text", "text": "this?"}]},
        {"role": "assistant", "content": None},
    ]
    assert turns(read(tmp_path, chat)) == [(None, "Be brief"), ("mia", "this?"), ("assistant", "")]


def test_each_conversation_in_a_file_is_a_channel(tmp_path: Path) -> None:
    conversation = {"conversations": [{"from": "human", "value": "hi"}]}
    messages = read(tmp_path, json_lines(conversation, conversation))
    assert [(m["channel"], m["id"]) for m in messages] == [("0", "0"), ("1", "0")]


def test_links_are_repaired(tmp_path: Path) -> None:
    links = [("a", "a"), ("b", "c"), ("c", "a"), ("c", "gone"), ("d", "c")]
    text = json_lines(*({"id": id, "reply_to": to, "speaker": "Mia", "text": ""} for id, to in links))
    with pytest.warns(ChatWarning) as caught:
        messages = read(tmp_path, text)
    assert [m["id"] for m in messages] == ["a", "b", "c", "c (2)", "d"]
    assert [m["reply_to"] for m in messages] == [None, None, "a", None, "c (2)"]
    assert len(caught) == 2


def test_convokit_turn_numbers_order_but_are_no_times(tmp_path: Path) -> None:
    utterances = (
        {"id": n, "root": "r", "user": "Mia", "text": "", "timestamp": n, "meta": {}} for n in (2, 1)
    )
    messages = read(tmp_path, zipped({"c/utterances.jsonl": json_lines(*utterances), "c/index.json": {}}))
    assert [(m["id"], m["channel"], m["timestamp"]) for m in messages] == [("1", "r", None), ("2", "r", None)]


SLACK: dict[str, object] = {
    "users.json": [{"id": user, "name": user, "profile": {"display_name": "Mia"}} for user in ("U1", "U2")],
    "lab/2024-06-21.json": [
        {"ts": "1718960000.2", "user": "U2", "thread_ts": "1718871300.1", "text": "<@U1> &amp;lt; <!here>"},
        {"ts": "1718960001.2", "subtype": "bot_add", "bot_id": "B1", "text": "added <https://a.example|ci>"},
        {"ts": "1718960002.2", "subtype": "bot_message", "bot_id": "B1", "attachments": [{"text": "red"}]},
    ],
    "lab/2024-06-20.json": [{"ts": "1718871300.1", "user": "U1", "text": "see <#C1|fun>"}],
    "fun/2024-06-20.json": [{"ts": "1718871301.1", "user": "U1", "text": "hi"}],
}


def test_slack_export(tmp_path: Path) -> None:
    messages = read(tmp_path, zipped(SLACK), channel="#Lab")
    assert turns(messages) == [
        ("Mia", "see #fun"),
        ("Mia (2)", "@Mia &lt; @here"),
        (None, "added ci (https://a.example)"),
        ("ci", "red"),
    ]
    assert messages[0]["timestamp"] == "2024-06-20T08:15:00+00:00"
    reply = messages[1]
    assert (reply["thread"], reply["reply_to"], reply["mentions"]) == ("1718871300.1", None, ["Mia"])


def test_a_slack_folder_reads_like_its_zip(tmp_path: Path) -> None:
    for name, content in SLACK.items():
        path = tmp_path / "export" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(to_bytes(content))
    assert read_chat(tmp_path / "export") == read(tmp_path, zipped(SLACK))
    with pytest.warns(ChatWarning, match="users.json"):
        assert read_chat(tmp_path / "export" / "fun")[0]["speaker"] == "U1"


def test_discord(tmp_path: Path) -> None:
    one, two = ({"id": id, "name": f"user{id}", "nickname": "Mia"} for id in "12")
    entries = [
        {"id": "7", "type": "Default", "author": one, "content": ""},
        {"id": "8", "type": "Reply", "author": two, "reference": {"messageId": "7"}, "mentions": [one]},
        {"id": "9", "type": "ChannelPinnedMessage", "author": one, "reference": {"messageId": "7"}},
    ]
    messages = read(tmp_path, {"guild": {}, "channel": {"name": "lab"}, "messages": entries})
    assert [(m["speaker"], m["reply_to"]) for m in messages] == [
        ("Mia", None),
        ("Mia (2)", "7"),
        (None, None),
    ]
    assert messages[1]["mentions"] == ["Mia"]


def test_telegram_account(tmp_path: Path) -> None:
    mention = {"type": "mention_name", "text": "boss", "user_id": 2}
    entries = [
        {"id": 1, "type": "service", "actor": "Mia", "action": "topic_created"},
        {"id": 2, "from": None, "from_id": "user1", "text": ["hi ", mention], "reply_to_message_id": 1},
        {"id": 3, "from": "Kim", "from_id": "user2", "text": "", "reply_to_message_id": 2},
        {
            "id": 4,
            "from": "Kim",
            "from_id": "user3",
            "reply_to_message_id": 2,
            "reply_to_peer_id": "channel9",
        },
    ]
    chats = [{"name": "Lab", "messages": entries}, {"name": "Lab", "messages": entries[:1]}]
    messages = read(tmp_path, {"chats": {"list": chats}})
    assert [m["speaker"] for m in messages] == [None, "Deleted Account", "Kim", "Kim (2)", None]
    assert [m["reply_to"] for m in messages] == [None, None, "2", None, None]
    assert (messages[1]["text"], messages[1]["mentions"]) == ("hi boss", ["Kim"])
    assert messages[-1]["channel"] == "Lab (2)"


@pytest.mark.parametrize("separator", ["\t", ";", ","])
def test_stray_quotes_join_no_rows(tmp_path: Path, separator: str) -> None:
    said = [("Mia", '"so it goes'), ("Kim", "how long?"), ("Mia", 'about 12"')]
    text = "".join(separator.join(row) + "\n" for row in [("speaker", "text"), *said])
    with pytest.warns(ChatWarning, match="line 2: a double quote"):
        assert turns(read(tmp_path, text)) == said


def test_a_quoted_cell_may_hold_lines_with_commas(tmp_path: Path) -> None:
    assert turns(read(tmp_path, 'speaker,text\nMia,"one\nwell, two"\n')) == [("Mia", "one\nwell, two")]


def test_convokit_without_metadata(tmp_path: Path) -> None:
    shared = {"conversation_id": "a", "speaker": "Mia", "text": ""}
    text = json_lines({"id": "b", "reply_to": "a", **shared}, {"id": "a", "reply_to": None, **shared})
    assert [(m["id"], m["reply_to"]) for m in read(tmp_path, text)] == [("a", None), ("b", "a")]


def slack_day(folder: Path, *entries: dict[str, object]) -> list[tuple[str | None, str]]:
    day = [{"ts": f"171887130{at}.1", "user": "U1", **entry} for at, entry in enumerate(entries)]
    members = {**SLACK, "groups.json": [{"id": "G1", "name": "hr"}], "new/2024-06-20.json": day}
    return turns(read(folder, zipped(members), channel="new"))


def test_slack_blocks(tmp_path: Path) -> None:
    spans = [
        {"type": "text", "text": "a<b> "},
        {"type": "user", "user_id": "U1"},
        {"type": "channel", "channel_id": "G1"},
    ]
    rich = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": spans}]}
    section = {"type": "section", "text": {"text": "build"}, "fields": [{"text": "red"}]}
    context = {"type": "context", "elements": [{"type": "image"}, {"type": "mrkdwn", "text": "in <#G1|>"}]}
    said = slack_day(
        tmp_path,
        {"blocks": [rich]},
        {"text": "as typed", "blocks": [rich]},
        {"text": "This content can't be displayed.", "blocks": [section, context]},
        {"text": "alert", "blocks": [section]},
        {"attachments": [{"fields": [{"title": "state", "value": "up"}]}]},
    )
    expected = ["a<b> @Mia#hr", "as typed", "build\nred\nin #hr", "alert\nbuild\nred", "state: up"]
    assert [text for _, text in said] == expected


def test_slack_edits_replace_the_text(tmp_path: Path) -> None:
    said = slack_day(
        tmp_path,
        {"text": "teh"},
        {"subtype": "message_changed", "message": {"ts": "1718871300.1", "user": "U1", "text": "the"}},
        {"subtype": "message_changed", "text": "new", "original": {"ts": "1718871200.1", "text": "old"}},
    )
    assert said == [("Mia", "new"), ("Mia", "the")]


def test_slack_workspaces_keep_their_channels_apart(tmp_path: Path) -> None:
    day = SLACK["fun/2024-06-20.json"]
    members = {f"teams/{folder}/2024-06-20.json": day for folder in ("a/general", "b/general", "b/fun")}
    archive = zipped({**members, "org_users.json": SLACK["users.json"]})
    assert [m["channel"] for m in read(tmp_path, archive)] == ["a/general", "fun", "b/general"]
    assert len(read(tmp_path, archive, channel="b/general")) == 1


def test_slackdump_replies_are_read_once(tmp_path: Path) -> None:
    root, reply, later = (
        {"type": "message", "ts": f"171887130{n}.1", "username": "Mia", "text": n} for n in "123"
    )
    dump = {
        "channel_id": "C1",
        "name": "lab",
        "messages": [{**root, "slackdump_thread_replies": [reply, later]}, later],
    }
    assert [(m["channel"], m["text"]) for m in read(tmp_path, dump)] == [("lab", n) for n in "123"]


def test_discord_forwards_and_embeds(tmp_path: Path) -> None:
    embeds = [{"fields": [{"name": "state", "value": "up"}]}]
    entries = [
        {"content": "look", "forwardedMessage": {"embeds": embeds}, "reference": {"messageId": "1"}},
        {"content": "done", "embeds": embeds, "author": {"isBot": True}},
        {"content": "https://a.example", "embeds": [{"title": "Preview"}]},
    ]
    messages = read(tmp_path, {"guild": {}, "channel": {}, "messages": entries})
    assert [m["text"] for m in messages] == ["look\nstate: up", "done\nstate: up", "https://a.example"]
    assert messages[0]["reply_to"] is None


def telegram_chat(folder: Path, *entries: dict[str, object]) -> list[Message]:
    shared = {"type": "message", "from": "Mia", "from_id": "user1"}
    return read(folder, {"messages": [{"id": at, **shared, **entry} for at, entry in enumerate(entries, 1)]})


def test_telegram_topics_are_threads(tmp_path: Path) -> None:
    topic = {"type": "service", "action": "topic_created"}
    messages = telegram_chat(
        tmp_path, topic, {"reply_to_message_id": 1}, {"reply_to_message_id": 2}, {}, {"type": "unsupported"}
    )
    assert [m.get("thread") for m in messages] == ["1", "1", "1", None, None]
    assert [m["reply_to"] for m in messages] == [None, None, "2", None, None]
    assert turns(messages)[-1] == (None, "unsupported")


def test_telegram_times_get_offsets_when_the_clocks_change(tmp_path: Path) -> None:
    before = {"date": "2024-10-27T02:50:00", "date_unixtime": "1729990200"}
    after = {"date": "2024-10-27T02:10:00", "date_unixtime": "1729991400"}
    stamps = [m["timestamp"] for m in telegram_chat(tmp_path, before, after)]
    assert stamps == ["2024-10-27T02:50:00+02:00", "2024-10-27T02:10:00+01:00"]
    assert telegram_chat(tmp_path, before)[0]["timestamp"] == "2024-10-27T02:50:00"


def test_telegram_pages(tmp_path: Path) -> None:
    def page(*entries: tuple[str, int, str]) -> str:
        divs = (f'<div class="message {kind}" id="message{id}">{body}</div>' for kind, id, body in entries)
        return '<!DOCTYPE html><div class="text bold">\nLab\n</div>' + "".join(divs)

    forward = '<div class="forwarded body"><div class="from_name">Zed</div><div class="text">old</div></div>'
    reply = '<div class="reply_to details">In reply to <a href="messages.html#go_to_message2">this</a></div>'
    first = page(
        ("service", -1, '<div class="body details">20 June 2024</div>'),
        ("service", 1, '<div class="body details">Mia joined</div>'),
        ("default clearfix", 2, '<div class="from_name">\nMia  via @gif\n</div>'),
        ("default clearfix joined", 3, forward),
    )
    second = page(("default clearfix", 4, f'<div class="from_name">Kim</div>{reply}'))
    messages = read(tmp_path, zipped({"x/messages2.html": second, "x/messages.html": first}))
    assert turns(messages) == [(None, "Mia joined"), ("Mia", ""), ("Mia", "old"), ("Kim", "")]
    assert (messages[3]["reply_to"], messages[3]["channel"]) == ("2", "Lab")


def test_a_messenger_download(tmp_path: Path) -> None:
    def page(title: str, *texts: str, second: int) -> dict[str, object]:
        entries = [
            {"sender_name": "Mia", "timestamp_ms": 1718871300000 + 1000 * second, "content": t} for t in texts
        ]
        return {"title": title, "messages": entries}

    pages = {
        "a_1/message_1.json": page("Zo\xc3\xab", "Liked a message", "three", second=2),
        "a_1/message_2.json": page("Zo\xc3\xab", "two", "déjà", second=1),
        "b_2/message_1.json": page("Zo\xc3\xab", "other", second=1),
    }
    messages = read(
        tmp_path, zipped({f"activity/messages/inbox/{name}": page for name, page in pages.items()})
    )
    assert [text for _, text in spoken(messages)] == ["déjà", "two", "three", "other"]
    assert [(m["channel"], m["id"]) for m in messages[-2:]] == [("Zoë", "3"), ("Zoë (2)", "0")]


def test_google_chat(tmp_path: Path) -> None:
    mia, other = ({"name": "Mia", "email": f"{box}@a.example"} for box in "xy")
    versions = [{"created_date": "jeudi 20 juin 2024 à 08:15:00 UTC"}]
    entries = [
        {"message_state": "DELETED", "topic_id": "s"},
        {
            "creator": mia,
            "text": "tea?",
            "topic_id": "t",
            "message_id": "r/t",
            "previous_message_versions": versions,
        },
        {"creator": other, "topic_id": "t", "quoted_message_metadata": {"creator": mia, "text": "tea?"}},
    ]
    messages = read(
        tmp_path, zipped({"Groups/DM 1/messages.json": {"messages": entries}, "Users/a.json": {}})
    )
    assert [(m["speaker"], m.get("thread"), m["reply_to"]) for m in messages] == [
        (None, None, None),
        ("Mia", "r/t", None),
        ("Mia (2)", "r/t", "r/t"),
    ]
    assert messages[1]["timestamp"] == "2024-06-20T08:15:00+00:00"


def test_element_relations(tmp_path: Path) -> None:
    def text(body: str, **relation: object) -> dict[str, object]:
        return {"msgtype": "m.text", "body": body, "m.relates_to": relation}

    answer = {"m.in_reply_to": {"event_id": "0"}}
    contents = [
        ("m.room.message", text("teh key?")),
        (
            "m.room.message",
            {**text("* key?", rel_type="m.replace", event_id="0"), "m.new_content": text("key?")},
        ),
        ("m.room.message", text("> <@mia:hs> key?\n> more\n\n> mine", **answer)),
        ("m.room.message", text("aside", rel_type="m.thread", event_id="0", is_falling_back=True, **answer)),
        ("m.room.message", {"msgtype": "m.image", "body": "a.png"}),
        ("m.reaction", {"m.relates_to": {"rel_type": "m.annotation", "event_id": "0", "key": "👍"}}),
        ("m.room.message", {}),
        ("m.room.encrypted", {}),
    ]
    shared = {"sender": "@mia:hs", "origin_server_ts": 1718871300000}
    with pytest.warns(ChatWarning, match="decrypt.*event 8"):
        messages = read(
            tmp_path, {"messages": [{"type": kind, "content": c, **shared} for kind, c in contents]}
        )
    assert spoken(messages) == [("mia", "key?"), ("mia", "> mine"), ("mia", "aside"), ("mia", "")]
    assert [(m["reply_to"], m.get("thread")) for m in messages[:3]] == [(None, "0"), ("0", None), (None, "0")]
    assert [m["text"] for m in messages[4:6]] == ["mia: reacted with 👍", "mia: message deleted"]
