import pytest
from samples import SMALL_HEAD, quick_recipe

from datasets_scripts import CorpusError, labelled_roles
from datasets_scripts.csrl import ROLES
from datasets_scripts.role_rows import node_words
from modeling_polar.models.modeling_dialogue import IGNORE
from modeling_polar.training import read_role_rows
from modeling_polar.training.roles import job


@pytest.fixture
def label(tmp_path, monkeypatch):
    (tmp_path / "dialogues").mkdir()
    (tmp_path / "dialogues" / "persona.dev.txt").write_text(
        '{"conversation": ["send keys", "im sending them"]}'
    )
    monkeypatch.setenv("POLAR_DATA", str(tmp_path))
    monkeypatch.setattr(labelled_roles, "LABELS", tmp_path)
    return (tmp_path / "persona.txt").write_text


def test_characters_become_words_and_speaker_tokens(label):
    label("1 2 0:0-4,ARG0=you,ARG1=0:5-9,ARG2=I 1:3-10,ARG0=1:0-1,ARG1=0:5-9,ARG2=you")
    (row,) = read_role_rows("frames-persona:train")
    assert node_words(row["turns"]) == ["", "", "send", "keys", "", "i", "m", "sending", "them"]
    spans = [[(span["start"], span["end"]) for span in [one, *one["arguments"]]] for one in row["frames"]]
    assert spans == [[(2, 3), (0, 1), (3, 4), (1, 2)], [(7, 8), (5, 6), (3, 4), (1, 2)]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("1 2 0:0-40", "outside"), ("1 2 0:0-4,ARG0=me", "me is no place"), ("1 3", "no dialogue 1 of 3 turns")],
)
def test_a_damaged_label_is_named(label, line, cause):
    label(line)
    with pytest.raises(CorpusError, match=rf"persona\.txt, line 1: .*{cause}"):
        read_role_rows("frames-persona:train")


def test_the_shipped_labels_still_fit_their_texts():
    rows = read_role_rows("frames-everyday:train")
    subjects = [
        node_words(row["turns"])[span["start"]].lower()
        for row in rows
        for frame in row["frames"]
        for span in frame["arguments"]
        if span["role"] == "ARG0"
    ]
    assert sum(word in ("", "i", "you", "we") for word in subjects) > len(subjects) / 2 > 300
    frames = [frame for row in read_role_rows("frames-small-talk:train") for frame in row["frames"]]
    assert len(frames) > 1000 and {span["role"] for one in frames for span in one["arguments"]} <= set(ROLES)


@pytest.mark.parametrize(("sense", "passed_by"), [("", 0), ("have.03", IGNORE)])
def test_further_data_is_repeated_and_spares_a_sentence_corpus_s_nouns(
    sense, passed_by, label, bert, tmp_path, monkeypatch
):
    label("1 2 0:0-4,ARG1=0:5-9")
    turn = {"speaker": "A", "words": ["have", "soup"], "pos": ["VB", "NN"]}
    row = {"id": "0", "turns": [turn], "frames": [{"start": 2, "end": 3, "sense": sense, "arguments": []}]}
    monkeypatch.setattr(
        job, "read_role_rows", lambda name, *more: [row] if name == "main" else read_role_rows(name, *more)
    )
    settings = [f"model.{name}={value}" for name, value in SMALL_HEAD.items()]
    settings += ["data.train=main", "data.validation=null", "model.roles=from-data"]
    recipe = quick_recipe("own-roles.yaml", bert, tmp_path, *settings, "data.also={frames-persona: 2}")
    main, *further = job.prepare(recipe).train
    assert main["predicate_labels"][2:] == [1, 0]
    assert [example["predicate_labels"][2:4] for example in further] == [[1, passed_by]] * 2
