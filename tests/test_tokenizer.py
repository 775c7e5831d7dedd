import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from modeling_polar import DialogueTokenizer

TURNS = [{"speaker": "ana", "text": "I fixed it"}, {"speaker": "bo", "text": "thanks"}]


@pytest.fixture(scope="module")
def tokenizer(backbone):
    return DialogueTokenizer.from_backbone(backbone)


def test_both_layouts(bert):
    tokenizer = DialogueTokenizer.from_backbone(bert)
    polar, mpc = tokenizer(TURNS), tokenizer(TURNS, layout="mpc")
    assert (
        " ".join(tokenizer.convert_ids_to_tokens(polar.input_ids))
        == "[CLS] # @ i fixed it [SEP] # thanks [SEP]"
    )
    assert polar["speaker_ids"] == [1, 2, 1, 1, 1, 1, 1, 2, 2, 2]
    assert polar["turn_ids"] == [0] * 7 + [1] * 3
    assert polar["word_ids"] == [-1, -1, -1, 0, 1, 2, -1, -1, 0, -1]
    assert polar["node_ids"] == [-1, 0, 1, 2, 3, 4, -1, 5, 6, -1]
    assert polar["offset_mapping"][3:6] == [(0, 1), (2, 7), (8, 10)]
    assert " ".join(tokenizer.convert_ids_to_tokens(mpc.input_ids)) == "[CLS] i fixed it [CLS] thanks [SEP]"
    assert mpc["speaker_ids"] == [1, 1, 1, 1, 2, 2, 2]


def test_split_words_get_the_tokens_of_running_text(tokenizer):
    words = tokenizer([{"speaker": "a", "words": ["you", "fixed", "it"]}])
    assert words.input_ids == tokenizer([{"speaker": "a", "text": " you fixed it"}]).input_ids


def test_special_tokens_in_text_stay_text(tokenizer):
    text = "a [SEP] b [CLS] c </s> <s> d"
    for turn in ({"text": text}, {"words": text.split()}):
        ids = tokenizer([{"speaker": "a", **turn}]).input_ids
        assert ids.count(tokenizer.sep_token_id) == ids.count(tokenizer.cls_token_id) == 1


def test_oldest_turns_go_first_and_are_counted(bert):
    tokenizer = DialogueTokenizer.from_backbone(bert)
    encoding = tokenizer(TURNS, max_length=7)
    assert (encoding["dropped_turns"], encoding["dropped_tokens"]) == (1, 3)
    assert encoding.input_ids == tokenizer(TURNS[1:]).input_ids
    assert tokenizer(TURNS[:1], max_length=6)["dropped_tokens"] == 1
    with pytest.raises(ValueError, match="do not fit"):
        tokenizer(TURNS, max_length=7, truncation=False)


def test_the_backbones_own_truncation_is_off(bert):
    assert len(DialogueTokenizer.from_backbone(bert)([{"speaker": "a", "text": "yes " * 40}]).input_ids) == 44


def test_batches_are_padded_on_every_field(tokenizer):
    batch = tokenizer([TURNS[1:], TURNS], padding=True, return_tensors="pt")
    assert batch["offset_mapping"].shape == (*batch.input_ids.shape, 2)
    assert [
        batch[name][0, -1].item() for name in ("attention_mask", "speaker_ids", "turn_ids", "node_ids")
    ] == [0, 0, -1, -1]


def test_it_survives_saving(tokenizer, tmp_path):
    import modeling_polar.models  # noqa: F401

    tokenizer.save_pretrained(tmp_path)
    again = AutoTokenizer.from_pretrained(tmp_path, trust_remote_code=True)
    turns = [{"speaker": "a", "text": "Hello, DISK 电影"}]
    assert dict(again(turns)) == dict(tokenizer(turns))
    assert again("hello").input_ids == tokenizer("hello").input_ids


@pytest.mark.parametrize(
    "turn", [{"text": "no speaker"}, {"speaker": "a"}, {"speaker": "a", "words": "a string"}]
)
def test_a_bad_turn_is_named(tokenizer, turn):
    with pytest.raises(ValueError, match="turn 1"):
        tokenizer([TURNS[0], turn])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.text(max_size=6), max_size=5), min_size=1, max_size=4))
def test_every_word_is_one_node(tokenizer, turns):
    encoding = tokenizer(
        [{"speaker": index % 2, "words": words} for index, words in enumerate(turns)], max_length=2000
    )
    nodes = [node for node in encoding["node_ids"] if node >= 0]
    assert nodes == sorted(nodes)
    assert set(nodes) == set(range(1 + sum(1 + len(words) for words in turns)))
