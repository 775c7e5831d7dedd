"""Tables, JSON records and the platforms' exports."""

from pathlib import Path

import pytest
from chats.support import json_lines, read, to_bytes, turns, zipped

from modeling_polar.chats import ChatError, ChatWarning, read_chat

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
