"""Saving, loading, editing and deleting, and `polar stream --state`."""

import json
import random

import pytest
from samples import CHAT, TINY, TINY_FLAGS, close, lines

from modeling_polar import ChatError, DialogueTokenizer, ReplyLinker, Stream
from modeling_polar.analysis import lines as line_stream
from modeling_polar.analysis.lines import LineStream

SECRET = "my password is tangerine"


def busy_chat(count):
    rng = random.Random(0)
    return [rng.choice(CHAT) | {"channel": rng.choice("ab")} for _ in range(count)]


def as_lines(records):
    return [json.dumps(record).encode() for record in records]


def answers(stream, sent):
    shown = []
    for line in sent:
        stream.feed(line, shown.append)
    return shown


def test_a_loaded_stream_goes_on_as_the_saved_one_does(tmp_path):
    chat, stream = busy_chat(40), Stream(bot="bo", **TINY)
    list(stream.extend(chat[:25]))
    (state := tmp_path / "state").touch(0o644)
    stream.save(state)
    assert state.stat().st_mode & 0o777 == 0o600 and lines(state.read_text())[0]["version"] == 1
    later = [{"speaker": "cy", "text": "yes", "reply_to": "0", "channel": chat[0]["channel"]}, *chat[25:]]
    assert list(Stream.load(state).extend(later)) == list(stream.extend(later))


@pytest.mark.parametrize("moment", ["before the answer", "after the answer", "inside the journal"])
def test_a_stream_killed_at_any_line_answers_as_an_unbroken_one(tmp_path, monkeypatch, moment):
    monkeypatch.setattr(line_stream, "_JOURNAL_LINES", 2)
    options = {"only": "replies", **TINY}
    chat = [message | {"timestamp": f"10:{n:02}:00"} for n, message in enumerate(CHAT * 2)]
    events = [{"event": "edit", "id": "3", "text": "no"}, {"event": "delete", "id": "2"}]
    sent = [*as_lines(chat[:5]), b"{oops", b"", *as_lines(events + chat[5:8])]
    expected = answers(LineStream(options), sent)

    for stop in (2, 5, 8, 9):  # a message, a bad line, an event, and the message after it
        state = tmp_path / f"state-{stop}"
        stream = LineStream(options, state)
        shown = answers(stream, sent[:stop])

        def killed(answer, shown=shown):
            shown.extend([answer] * (moment == "after the answer"))
            raise SystemExit

        if moment == "inside the journal":
            with state.open("a") as file:
                file.write('{"message":{"id":')
        else:
            with pytest.raises(SystemExit):
                stream.feed(sent[stop], killed)
        rest = sent[stop + (moment == "after the answer") :]
        assert shown + answers(LineStream(options, state), rest) == expected


def test_deleted_and_replaced_text_leaves_the_state(polar, tmp_path):
    def run(*records):
        status, out, _ = polar("stream", *TINY_FLAGS, "--state", state, stdin=b"\n".join(as_lines(records)))
        assert status == 0
        return lines(out)

    state = tmp_path / "state"
    run(*({"id": name, "speaker": "ana", "text": f"{SECRET} {name}", "channel": "x"} for name in "ab"))
    assert "tangerine a" in state.read_text()
    receipt, unknown = run({"event": "delete", "id": "a", "channel": "x"}, {"event": "delete", "id": "b"})
    assert (
        receipt == {"event": "delete", "id": "a", "channel": "x"} and "knows no message" in unknown["error"]
    )
    assert "tangerine a" not in state.read_text() and "tangerine b" in state.read_text()
    run({"event": "edit", "id": "b", "channel": "x", "text": "never mind"})
    assert "tangerine" not in state.read_text() and list(tmp_path.iterdir()) == [state]


def test_an_edit_counts_for_later_messages_and_a_deleted_one_is_no_parent():
    edited, straight = Stream(**TINY), Stream(**TINY)
    edited.push(CHAT[0] | {"text": SECRET}), straight.push(CHAT[0])
    edited.edit("0", CHAT[0]["text"])
    assert close(list(edited.extend(CHAT[1:])), list(straight.extend(CHAT[1:])))
    for name in "0123":
        edited.delete(name)
    assert edited.push(CHAT[1])["reply_to"] is None
    with pytest.raises(ChatError, match="was deleted"):
        edited.edit("0", "again")


def test_a_refused_push_uses_up_no_id():
    stream = Stream(only="replies", **TINY)
    stream.push({"id": "a", **CHAT[0]})
    for bad in ({"id": "a", **CHAT[1]}, {"text": "hi"}):
        with pytest.raises(ChatError):
            stream.push(bad)
    assert stream.push(CHAT[1])["id"] == "1"


def test_automatic_ids_keep_out_of_the_way_of_given_numbers():
    chat = [message | {"id": given} for message, given in zip(CHAT, [1, None, 2, None], strict=True)]
    assert [a["id"] for a in Stream(only="replies", **TINY).extend(chat)] == ["1", "auto-1", "2", "auto-3"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"my notes\n", "not a stream's state"),
        (b'{"format": "modeling-polar stream", "version": 1}\n', "damaged"),
        (b'{"format": "modeling-polar stream", "version": 2}\n', "upgrade"),
    ],
)
def test_a_file_that_is_no_usable_state_is_refused_and_left_alone(polar, tmp_path, content, cause):
    (state := tmp_path / "state").write_bytes(content)
    status, _, error = polar("stream", *TINY_FLAGS, "--state", state)
    assert status == 2 and cause in error and str(state) in error and state.read_bytes() == content


def test_a_state_of_another_model_is_refused(bert, tmp_path):
    Stream(only="replies", **TINY).save(tmp_path / "state")
    window = json.loads((TINY["replies_model"] / "config.json").read_text())["window"]
    ReplyLinker.from_backbone(bert, window=window).save_pretrained(tmp_path / "other")
    DialogueTokenizer.from_backbone(bert).save_pretrained(tmp_path / "other")
    with pytest.raises(ChatError, match="another reply model"):
        Stream.load(tmp_path / "state", replies_model=tmp_path / "other")
