"""The builders of chat logs, each on a few made-up lines in its source's layout."""

import json
import tarfile

import pytest
from samples import archive

from datasets_scripts import Ami, CorpusError, DiaAsq, Everyday, Gitter, MolweniLogs, Mrmp, Zulip
from datasets_scripts.corpus import digest
from datasets_scripts.logs import gitter


def built(builder, folder, files, split, **options):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return list(builder(data_dir=str(folder), **options).rows(split))


def column(row, *names):
    return [tuple(message[name] for name in names) for message in row["messages"]]


def post(at, content, sender="Ana"):
    return {"id": at, "timestamp": at, "content": content, "sender_full_name": sender}


ZULIP = {
    "zulip_json/219900-wasi/one.json": [
        post(1, "<p>a &lt; b</p>"),
        post(3, "<blockquote>x</blockquote><p>so</p>"),
    ],
    "zulip_json/219900-wasi/two.json": [post(2, "hi"), post(4, "moved", "Notification Bot")],
}


def test_zulip_from_a_folder_an_archive_and_a_download(tmp_path, monkeypatch, github):
    (row,) = built(Zulip, tmp_path / "folder", ZULIP, "test")
    assert column(row, "text", "topic") == [("a < b", "one"), ("hi", "two"), ("so", "one")]
    (tmp_path / "packed").mkdir()
    with tarfile.open(tmp_path / "packed/zulip.tar.xz", "w:xz") as packed:
        packed.add(tmp_path / "folder/zulip_json", "zulip_json")
    builder = Zulip(data_dir=str(tmp_path / "packed"))
    builder.download_and_prepare()
    assert list(builder.as_dataset("test")) == [row]

    served = github / Zulip.SOURCE.repository / "archive" / f"{Zulip.SOURCE.commit}.tar.gz"
    served.parent.mkdir(parents=True)
    served.write_bytes(archive({name: json.dumps(posts) for name, posts in ZULIP.items()} | {"README": ""}))
    with pytest.raises(CorpusError, match="wrong checksum"):
        list(Zulip().rows("test"))
    monkeypatch.setattr(Zulip, "CHECKSUM", digest(builder.files))
    assert list(Zulip().rows("test")) == [row]


def test_a_damaged_file_is_named(tmp_path):
    with pytest.raises(CorpusError, match=r"wasi/bad\.json: not in the corpus's format"):
        built(Zulip, tmp_path, ZULIP | {"zulip_json/219900-wasi/bad.json": [{}]}, "test")
    with pytest.raises(CorpusError, match="holds no file"):
        built(Mrmp, tmp_path, {}, "test")


def test_ami(tmp_path):
    def act(name, kind, words, to=""):
        inside = f'<nite:pointer href="t#id({kind})"/><nite:child href="w#{words}"/>'
        return f'<dact nite:id="{name}" {to}>{inside}</dact>'

    parts = {
        "ontologies/da-types": '<t nite:id="1" name="el.inf"/><t nite:id="2" name="inf"/>',
        "words/IS1008a.A.words": '<w nite:id="a1" starttime="1">Why</w><w nite:id="a2" punc="true">?</w>',
        "words/IS1008a.B.words": '<w nite:id="b1" starttime="2">Cost</w><laugh nite:id="b2"/>',
        "dialogueActs/IS1008a.A.dialog-act": act("q", 1, "id(a1)..id(a2)", 'addressee="B,C"'),
        "dialogueActs/IS1008a.B.dialog-act": act("r", 2, "id(b1)", 'addressee="A"') + act("s", 2, "id(b2)"),
        "dialogueActs/IS1008a.adjacency-pairs": '<p><e role="source" href="#id(q)"/>'
        '<e role="target" href="#id(r)"/></p>',
    }
    root = '<nite:root nite:id="0" xmlns:nite="http://nite.sourceforge.net/">%s</nite:root>'
    files = {f"ami_public_manual_1.6.2/{name}.xml": root % part for name, part in parts.items()}
    (row,) = built(Ami, tmp_path, files, "test", config_name="ami-addressees")
    assert column(row, "text", "parents", "addressees", "acts") == [
        ("Why?", [], [""], ["question"]),
        ("Cost", [0], ["Speaker-A"], ["answer"]),
    ]
    assert built(Ami, tmp_path, {}, "train") == []


def test_mrmp_takes_the_mention_out_of_the_text(tmp_path):
    turn = {"interlocutor_id": "もも", "text": "@くり はい", "mention_to": ["くり"]}
    chat = {"dialogue_id": "A09001", "interlocutors": ["もも", "くり"], "utterances": [turn]}
    (row,) = built(
        Mrmp, tmp_path, {"multi_relational_multi_party_chat_corpus/dialogues/A/A09001.json": chat}, "test"
    )
    assert column(row, "text", "addressees") == [("はい", ["くり"])]


def test_diaasq_shuffles_its_trees_with_parents_first(tmp_path):
    replies = [-1, 0, 1, 0, 3, 0, 5]
    tree = {
        "doc_id": "1",
        "replies": replies,
        "speakers": [*range(7)],
        "sentences": [f"好 用 a b {n}" for n in range(7)],
    }
    (row,) = built(DiaAsq, tmp_path, {"data/dataset/jsons_zh/test.json": [tree]}, "test")
    order = [int(message["text"].removeprefix("好用a b")) for message in row["messages"]]
    assert sorted(order) == [*range(7)] != order
    assert all(up <= place for place, ((up,),) in enumerate(column(row, "parents")))
    assert [order[up] for ((up,),) in column(row, "parents")][1:] == [replies[n] for n in order[1:]]


def test_gitter(tmp_path, monkeypatch):
    lines = [f"[2016-01-0{day} 10:00:00] <{name}> hi\n" for day, name in ((1, "ana"), (3, "bo"), (2, "cy"))]
    files = {
        "data/manual/nodejs.txt": f"// note\n1 {lines[0]}2 {lines[1]}more\n{'-' * 40}\n{lines[2]}",
        "data/raw/docker_docker_chatFormat.ascii.txt": "".join(lines),
        "labels/gitter/test/docker-1.txt": "1 ? * q\n2 1 bo an\n",
    }
    (row,) = built(Gitter, tmp_path, files, "test")
    assert column(row, "speaker", "text", "topic") == [
        ("ana", "hi", "0"),
        ("cy", "hi", "1"),
        ("bo", "hi\nmore", "0"),
    ]
    monkeypatch.setattr(gitter, "LABELLED", tmp_path / "labels")
    (row,) = built(Gitter, tmp_path, {}, "test", config_name="gitter-links")
    assert column(row, "speaker", "parents", "addressees", "acts") == [
        ("bo", [], [""], ["question"]),
        ("cy", [0], ["bo"], ["answer"]),
    ]


def test_molweni_leaves_held_out_sentences_out_of_training(tmp_path):
    def dialogue(question):
        units = [{"speaker": "ana", "text": question}, {"speaker": "bo", "text": "yes"}]
        return {"id": "1", "edus": units, "relations": [{"x": 0, "y": 1, "type": "QAP"}]}

    held_out, other = dialogue("is there a driver for this card ?"), dialogue("is it on ?")
    files = {
        "dev.json": [],
        "test.json": [held_out],
        "data/molweni/train.json": {"data": {"dialogues": [held_out, other]}},
    }
    (row,) = built(MolweniLogs, tmp_path, files, "train")
    assert column(row, "text", "parents") == [("is it on ?", [0]), ("yes", [0])]
    assert row["messages"][1]["acts"] == ["answer"] and "answer" not in row["messages"][0]["acts"]


def test_the_everyday_chats_are_whole_and_split_by_chat():
    splits = {split: list(Everyday().rows(split)) for split in Everyday().splits()}
    ids = [row["id"] for rows in splits.values() for row in rows]
    assert len(set(ids)) == len(ids) and len({name[:2] for name in ids}) >= 6
    assert sum(len(row["messages"]) for row in splits["train"]) > 10_000 and len(splits["test"]) > 50
    for row in (row for rows in splits.values() for row in rows):
        people = {"", row["bot"], *(message["speaker"] for message in row["messages"])}
        assert all(set(one["addressees"]) <= people - {one["speaker"]} for one in row["messages"]), row["id"]


def test_a_wrong_line_of_an_everyday_chat_is_named(tmp_path):
    text = "# en-a | pair | no times\n1|-|Ana|-|*|social|hi\n2|-|Bo|2|Ana|social|hi\n"
    with pytest.raises(CorpusError, match=r"a\.txt, line 3: expected message 2, after its parent"):
        built(Everyday, tmp_path, {"a.txt": text}, "train")
