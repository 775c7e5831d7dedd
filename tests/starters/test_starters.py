"""The real starters on small chats. Their backbones download on first use."""

import io
import json
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import pytest
from samples import CHAT, ROOT, close, run_script

from modeling_polar import ChatError, ChatWarning, Stream, analyze, read_chat
from modeling_polar.runtime.loading import FOLDER

TEAM = read_chat(ROOT / "examples" / "chats" / "team.txt")
FILM = read_chat(ROOT / "examples" / "chats" / "film.txt")


def said(*lines, **fields):
    return [dict(zip(("speaker", "text"), line.split(": ", 1), strict=True)) | fields for line in lines]


def frames(analysis):
    """As {predicate: {role: (text, message, speaker)}}."""
    return {
        frame["predicate"]["text"]: {
            a["role"]: (a["text"], a["message"], a["speaker"]) for a in frame["arguments"]
        }
        for frame in analysis["frames"]
    }


def arguments_of(analysis, predicate):
    """Every (role, text, speaker) of a predicate's one frame, so that a role given twice shows."""
    (frame,) = (frame for frame in analysis["frames"] if frame["predicate"]["text"] == predicate)
    return sorted(((a["role"], a["text"], a["speaker"]) for a in frame["arguments"]), key=str)


def test_the_starters_fit_their_budget():
    assert sum(file.stat().st_size for file in FOLDER.glob("*-*/*")) < 25e6


def test_the_english_demo():
    result = analyze(TEAM)
    assert [analysis["thread"] for analysis in result] == ["0", "1", "1", "0", "1", "0", "1", "0", "1"]
    assert [analysis["addressee"] for analysis in result[:6]] == [None, None, "tom", "maya", "ines", "raj"]
    assert frames(result[3])["test"] == {"ARG0": ("you", "3", "maya"), "ARG1": ("new projector", "0", None)}
    assert arguments_of(result[7], "send") == [
        ("ARG0", None, "maya"),
        ("ARG1", "the invoice", None),
        ("ARG2", "me", "raj"),
        ("DIS", "please", None),
    ]


def test_an_order_has_one_doer_who_is_the_addressee():
    result = analyze(said("bo: I ordered the projector", "ana: Send me the invoice"))
    expected = [("ARG0", None, "bo"), ("ARG1", "the invoice", None), ("ARG2", "me", "ana")]
    assert arguments_of(result[1], "Send") == expected


def test_the_chinese_demo_recovers_omitted_and_earlier_arguments():
    seen = frames(analyze(FILM)[1])["喜欢"]
    assert seen["ARG0"] == (None, "1", "阿明") and seen["ARG1"][:2] == ("流浪地球", "0")


@pytest.mark.parametrize("text", ["ok", "👍", "", "\u200b\u200d"])
def test_a_message_with_nothing_to_say_has_no_frames(text):
    assert analyze([*CHAT[:2], {"speaker": "ana", "text": text}])[2]["frames"] == []


@pytest.mark.parametrize(
    ("text", "subject", "copula", "complement"),
    [("She is a nurse.", "She", "is", "a nurse"), ("她是护士。", "她", "是", "护士")],
)
def test_a_copula_has_its_complement_and_a_subject_that_refers_to_nothing_earlier(
    text, subject, copula, complement
):
    (analysis,) = analyze(said(f"ana: {text}"))
    assert arguments_of(analysis, copula) == [("ARG0", subject, None), ("ARG1", complement, None)]


@pytest.mark.parametrize(
    ("text", "verbs"),
    [("他们下周搬家。", ["搬家"]), ("妈妈在阳台浇花", ["浇花"]), ("他说他说过了", ["说", "说"])],
)
def test_everyday_chinese_verbs_have_frames(text, verbs):
    assert [frame["predicate"]["text"] for frame in analyze(said(f"ana: {text}"))[0]["frames"]] == verbs


def test_an_order_has_one_subject_who_is_its_addressee():
    chat = said(
        "bo: The job is finished", "ana: Great", "bo: That will be 40 pounds", "ana: Send me the invoice"
    )
    [frame] = analyze(chat)[-1]["frames"]
    assert [found["speaker"] for found in frame["arguments"] if found["role"] == "ARG0"] == ["bo"]


def test_messages_borrow_from_earlier_ones():
    _, asked, promised = analyze(said("bo: I still have the drill", "ana: Can you return it?", "bo: Will do"))
    assert asked["resolved_text"] == "Can you return it [the drill]?"
    assert promised["resolved_text"] == "Will do [return the drill]"
    [frame] = promised["implied_frames"]
    assert (frame["predicate"]["text"], frame["predicate"]["message"]) == ("return", "1")
    assert [found["speaker"] for found in frame["arguments"] if found["role"] == "ARG0"] == ["bo"]


@pytest.mark.parametrize("text", ["I can return it", "Will do"])
def test_what_is_borrowed_is_no_surer_than_the_reply_link(text):
    chat = said("cy: morning all", "ana: bo, can you return the drill?", f"bo: {text}")
    chat[1]["reply_to"] = "0"
    guessed, given = (analyze([*chat[:2], chat[2] | link])[2] for link in ({}, {"reply_to": "1"}))
    assert guessed["reply_to"] == "1" and guessed["reply_score"] < given["reply_score"] == 1

    def scores(analysis):
        arguments = [found for frame in analysis["frames"] for found in frame["arguments"]]
        borrowed = [found for found in arguments if found["message"] == "1"]
        borrowed += [frame["predicate"] for frame in analysis["implied_frames"]]
        return [found["score"] for found in borrowed], [a["score"] for a in arguments if a["message"] == "2"]

    borrowed, own = scores(given)
    assert borrowed and scores(guessed) == ([round(s * guessed["reply_score"], 4) for s in borrowed], own)


def test_a_repeated_verb_has_two_frames():
    found = analyze(said("ana: I said what you said"))[0]["frames"]
    assert [(frame["predicate"]["text"], frame["predicate"]["start"]) for frame in found] == [
        ("said", 2),
        ("said", 16),
    ]


def test_offsets_index_the_untouched_text():
    chat = said(
        "ana:    I  love 👩‍👩‍👧 the cafe\u0301  downstairs",
        "bo: İ 😀 I hate [SEP] it </s>",
        "ana: 😀 我 喜欢  这部电影",
    )
    result = analyze(chat)
    assert all(analysis["frames"] for analysis in result)
    for analysis in result:
        for frame in analysis["frames"]:
            for span in [frame["predicate"], *(a for a in frame["arguments"] if a["text"])]:
                assert (
                    chat[int(span.get("message", analysis["id"]))]["text"][span["start"] : span["end"]]
                    == span["text"]
                )


def test_long_messages_are_analysed_and_what_is_left_out_is_said():
    log = "\n".join(f"worker {number} failed to open the socket, giving up on it." for number in range(500))
    url, pasted = analyze(said(f"ana: I found https://example.org/{'a1/' * 1000} yesterday", f"bo: {log}"))
    assert "found" in frames(url) and any("start of the word" in note for note in url["left_out"])
    assert pasted["frames"][-1]["predicate"]["start"] > 19_000
    assert [note.partition(":")[0] for note in pasted["left_out"]] == ["replies", "roles"]


def test_two_thousand_messages_from_sixty_speakers():
    result = analyze(
        {"speaker": f"p{n * 7 % 60}", "text": "👍" if n % 100 else "I fixed it"} for n in range(2000)
    )
    assert len(result) == 2000 and frames(result[1900])["fixed"]["ARG0"][2] == result[1900]["speaker"]


def test_a_stream_equals_analyze_with_channels_on_threads():
    chats = [
        [message | {"channel": name} for message in chat]
        for name, chat in [("a", TEAM), ("b", FILM), ("c", TEAM[:4])]
    ]
    stream = Stream(bot="tom")
    with ThreadPoolExecutor(3) as pool:
        live = list(pool.map(lambda chat: [stream.push(message) for message in chat], chats))
    together = analyze([message for chat in chats for message in chat], bot="tom")
    assert close([analysis for chat in live for analysis in chat], together)
    assert close(live[2], [analysis | {"channel": "c"} for analysis in live[0][:4]])
    json.dumps(together)


def test_the_starters_go_on_from_a_saved_state_that_has_lost_its_deleted_text(tmp_path):
    stream = Stream(bot="tom")
    list(stream.extend(TEAM[:6]))
    stream.delete("1")
    stream.edit("0", "I bought a new screen")
    stream.save(state := tmp_path / "state")
    assert "nightly" not in state.read_text() and "meeting room" not in state.read_text()
    assert list(Stream.load(state).extend(TEAM[6:])) == list(stream.extend(TEAM[6:]))


def test_a_bad_message_leaves_the_stream_usable():
    stream = Stream(only="replies")
    stream.push({"id": "a", **CHAT[0]})
    for bad, cause in [({"id": "a", **CHAT[1]}, "already has"), ({"text": "hi"}, "speaker")]:
        with pytest.raises(ChatError, match=cause):
            stream.push(bad)
    assert stream.push(CHAT[1])["reply_to"] == "a"


def test_only_leaves_out_the_other_part():
    assert "frames" not in analyze(TEAM[:1], only="replies")[0]
    roles = analyze(TEAM, only="roles")
    assert "addressee" not in roles[3] and close(roles[3]["frames"], analyze(TEAM)[3]["frames"])


@pytest.mark.parametrize("text", ["max_ci is red", "max out the disk", "see example.org/max"])
def test_a_word_like_the_bots_name_is_no_mention(text):
    assert (
        analyze(said("max: hello", f"ana: {text}"), bot="max", only="replies")[1]["for_bot_reason"] == "model"
    )


def test_replies_mentions_and_aliases_are_for_the_bot():
    chat = [*said("max: the build is done", "ana: @maxbot status"), *said("bo: nice", reply_to="0")]
    result = analyze(chat, bot=["max", "maxbot"], only="replies")
    assert [(a["for_bot"], a["for_bot_reason"]) for a in result] == [
        (0, "model"),
        (1, "mention"),
        (1, "reply"),
    ]


@pytest.mark.parametrize("text", ["yes please", "and on Windows?"])
def test_an_answer_to_the_bots_question_is_for_it(text):
    chat = said(
        "bo: lunch anyone?",
        "ana: how do I install this?",
        "max: ana: shall I send you the Linux guide?",
        f"ana: {text}",
    )
    assert analyze(chat, bot="max", only="replies")[-1]["for_bot"] > 0.5


def test_a_greeting_after_a_long_silence_opens_a_thread():
    chat = [
        *(m | {"timestamp": "2025-03-01T18:00:00"} for m in CHAT),
        *said("bo: morning all", timestamp="2025-03-02T08:30:00"),
    ]
    last = analyze(chat, only="replies")[-1]
    assert (last["reply_to"], last["addressee"], last["thread"]) == (None, None, "4")


@pytest.mark.parametrize(
    "text",
    ["Hola, ¿cómo estás? Yo muy bien", "Ich habe das nicht gesehen", "Привет, как дела?", "映画を見ましたか"],
)
def test_an_unknown_language_is_warned_of(text):
    with pytest.warns(ChatWarning, match="no starter knows"):
        assert analyze(said(f"ana: {text}"))[0]["frames"] == []


@pytest.mark.parametrize("text", ["<Media omitted>", "image omitted", "This message was deleted"])
def test_a_placeholder_has_no_frames(text):
    assert analyze([*CHAT[:2], {"speaker": "ana", "text": text}])[2]["frames"] == []


@pytest.fixture(scope="module")
def exact_and_int8(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path_factory.mktemp("graphs")))
        return [analyze(TEAM, int8=int8) for int8 in (False, True)]


@pytest.mark.parametrize("edge", ["start", "end"])
def test_int8_finds_nearly_the_same(exact_and_int8, edge):
    exact, quick = exact_and_int8
    assert [a["thread"] for a in quick] == [a["thread"] for a in exact]

    def arguments(result, above):
        return {
            (analysis["id"], frame["predicate"]["start"], a["role"], a["message"], a[edge], a["speaker"])
            for analysis in result
            for frame in analysis["frames"]
            for a in frame["arguments"]
            if a["score"] > above
        }

    assert len(arguments(exact, 0.8)) > 10 and quick != exact
    assert arguments(exact, 0.8) <= arguments(quick, 0) and arguments(quick, 0.8) <= arguments(exact, 0)


SMALL_TALK = pytest.mark.xfail(
    strict=True, reason="a remark on the weather that opens a chat is taken to be for the bot"
)


@pytest.mark.parametrize("opening", ["morning all", pytest.param("nice weather today", marks=SMALL_TALK)])
def test_the_example_bot(monkeypatch, capsys, opening):
    monkeypatch.setattr(
        "sys.stdin",
        io.StringIO(f"bo: {opening}\nana: helper, is there an installer?\nana: yes please\n"),
    )
    run_script("examples/bot.py")
    assert capsys.readouterr().out.count("helper: Shall I") == 2


def test_the_graph_example(tmp_path):
    run_script("examples/draw_graph.py", tmp_path / "graph.png")
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")
