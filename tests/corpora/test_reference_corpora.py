import json

import pytest

from datasets_scripts import CorpusError
from datasets_scripts.references import Canard, Gecor, Gum, LabelledReferences, labelled
from datasets_scripts.references.labelled import Line, chains
from datasets_scripts.references.rows import PRONOUNS


def quoted(row):
    return [
        tuple(
            row["turns"][at["turn"]]["text"][at["start"] : at["end"]]
            for at in (found["place"], found["phrase"])
        )
        for found in row["references"]
    ]


def all_rows(builder):
    return [row for split in builder.splits() for row in builder.rows(split)]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_the_labels_still_fit_the_everyday_chats():
    rows = all_rows(LabelledReferences(config_name="everyday"))
    words = [
        word.lower()
        for row in rows
        for (word, _), found in zip(quoted(row), row["references"], strict=True)
        if found["kind"] == "pronoun"
    ]
    assert len(words) > 1000 and set(words) <= PRONOUNS | {"thats"}


def test_a_label_outside_its_text_is_named(tmp_path, monkeypatch):
    write(tmp_path / "persona.dev.txt", '{"conversation": ["my dog", "is he ok"]}')
    monkeypatch.setattr(labelled, "LABELS", tmp_path)
    builder = LabelledReferences(config_name="persona", data_dir=str(tmp_path))
    write(tmp_path / "persona-01.txt", "1 2 1:3-5>0:3-6")
    assert [quoted(row) for row in all_rows(builder)] == [[("he", "dog")]]
    write(tmp_path / "persona-01.txt", "1 2 1:3-5>0:3-60")
    with pytest.raises(CorpusError, match=r"persona-01\.txt, line 1: .* outside"):
        all_rows(builder)


def test_each_message_of_a_forking_chat_is_labelled_once():
    lines = [Line("a", "0", None), Line("b", "1", 0), Line("c", "2", 0)]
    found = {"kind": "reply", "place": {"turn": 2}, "phrase": {"turn": 1}}
    first, second = chains("chat", lines, [found])
    assert [(turn["text"], turn["labelled"]) for turn in first["turns"] + second["turns"]] == [
        ("0", "all"),
        ("1", "all"),
        ("0", "nothing"),
        ("2", "all"),
    ]
    assert second["references"] == [{"kind": "reply", "place": {"turn": 1}, "phrase": {"turn": -1}}]


def test_a_rewrite_tells_what_a_pronoun_means(tmp_path):
    item = {"History": ["Ada Byron", "Work"], "QuAC_dialog_id": "c", "Question": "Was her book long?"}
    write(tmp_path / Canard.FILE, json.dumps([item | {"Rewrite": "Was Ada Byron's book long?"}]))
    assert [quoted(row) for row in all_rows(Canard(data_dir=str(tmp_path)))] == [[("her", "Ada Byron")]]

    def pair(full, short):
        user = {"transcript": full, "transcript_complete": full, "transcript_with_coreference": short}
        return {"usr": user | {"transcript_with_ellipsis": ""}, "sys": {"sent": "Try Blue Fig."}}

    write(
        tmp_path / Gecor.FILE,
        json.dumps([{"dial": [pair("Hi", ""), pair("Is Blue Fig near?", "Is it near?")]}]),
    )
    assert [quoted(row) for row in all_rows(Gecor(data_dir=str(tmp_path)))] == [[("it", "Blue Fig")]]


def test_gum_points_a_pronoun_to_the_core_of_its_last_mention(tmp_path):
    sentences = [
        [("a", "DET", "(1-x"), ("cat", "NOUN", ""), ("in", "ADP", ""), ("Rome", "PROPN", "(2-x)1)")],
        [("it", "PRON", "(1-x)"), ("likes", "VERB", ""), ("that", "PRON", "(3-x)")],
    ]
    blocks = (
        "\n".join(f"{n}\t{form}\t_\t{tag}\tEntity={mark}" for n, (form, tag, mark) in enumerate(words, 1))
        for words in sentences
    )
    write(tmp_path / "dep" / "GUM_court_cat.conllu", "\n\n".join(blocks))
    write(tmp_path / "splits.md", "## dev\n\n  * GUM_court_cat\n\n## train\n\n## test\n")
    builder = Gum(data_dir=str(tmp_path))
    assert [quoted(row) for row in builder.rows("validation")] == [[("it", "cat")]]
    assert not list(builder.rows("train"))
