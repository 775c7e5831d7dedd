import hashlib
from functools import partial

import datasets
import pytest
from samples import CSRL, IRC_LINKS, IRC_LOG, archive, write_ewt, write_irc

from datasets_scripts import CorpusError, Csrl, Ewt, Irc, csrl, irc
from datasets_scripts.corpus import digest
from modeling_polar.training import read_role_rows


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def prepared(builder, split="test"):
    builder.download_and_prepare()
    return builder.as_dataset(split)


def test_csrl_rows_streaming_parquet_and_edits(tmp_path):
    file = write(tmp_path / "data" / "newsdialog.test.data", CSRL)
    builder = partial(Csrl, config_name="newsdialog", data_dir=str(file.parent))
    dataset = prepared(builder())
    (row,) = dataset
    assert dataset.features == Csrl.FEATURES
    assert [turn["words"] for turn in row["turns"]] == [["你", "看过", "电影", "吗"], ["喜欢"]]
    assert row["frames"][1]["arguments"] == [
        {"role": "ARG1", "start": 4, "end": 5},
        {"role": "ARG0", "start": 6, "end": 7},
    ]
    assert list(builder().as_streaming_dataset("test")) == [row]
    dataset.to_parquet(tmp_path / "out.parquet")
    assert datasets.Dataset.from_parquet(str(tmp_path / "out.parquet")).to_list() == [row]
    write(file, CSRL.replace("电影", "小说"))
    assert prepared(builder())[0]["turns"][0]["words"][2] == "小说"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("B-ARG0 B-V\n", "B-AGRO B-V\n", "unknown role 'AGRO'"),
        ("B-ARG0 B-V\n", "ARG0 B-V\n", "unknown tag 'ARG0'"),
        ("B-ARG0 B-V\n", "B-V\n", "7 tags for 8 words"),
        ("|||7|||", "|||8|||", "out of range"),
    ],
)
def test_bad_role_lines_name_file_and_line(tmp_path, old, new, cause):
    with pytest.raises(CorpusError, match=f"bad.data, line 2: .*{cause}"):
        read_role_rows(str(write(tmp_path / "bad.data", CSRL.replace(old, new))), roles=csrl.ROLES)


def test_own_data_is_checked_too(tmp_path):
    line = '{"turns": [{"speaker": "a", "words": ["hi"]}], '
    line += '"frames": [{"predicate": {"turn": 0, "start": 1, "end": 2}}]}'
    with pytest.raises(CorpusError, match=r"own\.jsonl, line 2: predicate out of range"):
        read_role_rows(str(write(tmp_path / "own.jsonl", "\n" + line)))


def test_predicted_tags_keep_the_line_format(tmp_path):
    file = write(tmp_path / "a.data", CSRL)
    assert "\n".join(csrl.with_predictions(file, csrl.read_csrl(file)[0]["frames"])) + "\n" == CSRL


def test_ewt_joins_frames_and_words(tmp_path):
    write_ewt(tmp_path / "ewt")
    (row,) = prepared(Ewt(data_dir=str(tmp_path / "ewt")))
    assert row["turns"][0]["words"] == ["I", "am", "a", "cook"]
    assert row["frames"][0]["arguments"] == [
        {"role": "ARG1", "start": 2, "end": 3},
        {"role": "ARG2", "start": 4, "end": 6},
    ]


def test_irc_from_a_corpus_a_folder_or_a_log(tmp_path):
    folder = write_irc(tmp_path / "irc" / "test")
    for place in (folder.parent, folder, folder / "a.raw.txt"):
        (row,) = prepared(Irc(data_dir=str(place)))
        assert [message["speaker"] for message in row["messages"]] == ["ana", None, "cy", "bo", "ana", "ana"]
        assert [message["parents"] for message in row["messages"]] == [[0], [1], [2], [0], [3], [4]]
    write(folder / "a.annotation.txt", "0 0 -\n3 60 -\n")
    with pytest.raises(CorpusError, match=r"a\.annotation\.txt, line 2"):
        list(Irc(data_dir=str(folder)).rows("test"))


def test_an_irc_notice_has_a_speaker(tmp_path):
    write(tmp_path / "a.raw.txt", "[10:00] -bot- bug 7 is open\n[10:00] -ana:#room- hi\n[10:01] -- a - b\n")
    write(tmp_path / "a.annotation.txt", "0 0 -\n")
    (row,) = Irc(data_dir=str(tmp_path)).rows("test")
    assert [message["speaker"] for message in row["messages"]] == ["bot", "ana", None]
    assert row["messages"][0]["text"] == "bug 7 is open"


def test_a_downloaded_file_is_checked(github, monkeypatch):
    name, source = "newsdialog.test.data", csrl.CHINESE
    with pytest.raises(CorpusError, match="cannot download"):
        list(Csrl(config_name="newsdialog").rows("test"))
    content = write(
        github / source.repository / "raw" / source.commit / "model_data" / name, CSRL
    ).read_bytes()
    with pytest.raises(CorpusError, match="wrong checksum"):
        list(Csrl(config_name="newsdialog").rows("test"))
    monkeypatch.setitem(
        csrl.FILES,
        name,
        (source, "model_data", hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()),
    )
    assert len(prepared(Csrl(config_name="newsdialog"))) == 1


def test_a_downloaded_archive_is_checked_by_its_members(github, monkeypatch):
    files = {"test/a.raw.txt": IRC_LOG, "test/a.annotation.txt": IRC_LINKS}
    packed = archive({f"data/{name}": text for name, text in files.items()})
    write(github / irc.SOURCE.repository / "archive" / f"{irc.SOURCE.commit}.tar.gz", packed)
    with pytest.raises(CorpusError, match="wrong checksum"):
        list(Irc().rows("test"))
    monkeypatch.setitem(irc.CHECKSUMS, "test", digest({name: text.encode() for name, text in files.items()}))
    assert len(prepared(Irc())) == 1


def test_channels_that_we_do_not_use_stay_out_of_the_checksum(github, monkeypatch):
    def logs(channel):
        stem = f"new-domains/{channel}.0"
        return {f"{stem}.ascii.txt": IRC_LOG, f"{stem}.annotation.txt": IRC_LINKS}

    packed = archive({f"data/{name}": text for name, text in (logs("mediawiki") | logs("rust")).items()})
    write(github / irc.SOURCE.repository / "archive" / f"{irc.SOURCE.commit}.tar.gz", packed)
    ours = digest({name: text.encode() for name, text in logs("mediawiki").items()})
    monkeypatch.setitem(irc.CHECKSUMS, "new_domains", ours)
    assert [row["id"] for row in Irc().rows("new_domains")] == ["mediawiki.0"]
