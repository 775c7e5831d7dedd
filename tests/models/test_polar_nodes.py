from datasets_scripts.role_rows import node_words, turn_starts
from modeling_polar import DialogueTokenizer
from modeling_polar.models.polar_nodes import Nodes

TURNS = [
    {"speaker": "ana", "words": ["I", "cook"]},
    {"speaker": "bo", "words": []},
    {"speaker": "ana", "words": ["nice", "unheard-of", "film"]},
]
NODES = Nodes(turn["words"] for turn in TURNS)


def test_the_numbering():
    assert NODES.words() == ["", "", "I", "cook", "", "", "nice", "unheard-of", "film"]
    assert [NODES.turn_of(node) for node in range(9)] == [-1, 0, 0, 0, 1, 2, 2, 2, 2]
    assert NODES.word_range({"start": 7, "end": 9}) == slice(1, 3)


def test_the_builders_and_the_tokenizer_number_alike(backbone):
    assert (turn_starts(TURNS), node_words(TURNS)) == (NODES.starts, NODES.words())
    tokens = DialogueTokenizer.from_backbone(backbone).encode_dialogue(TURNS)
    places = set(zip(tokens["turn_ids"], tokens["word_ids"], tokens["node_ids"], strict=True))
    assert [node for turn, word, node in sorted(places) if word >= 0] == [2, 3, 6, 7, 8]
    assert all(node == NODES.of_word(turn, word) for turn, word, node in places if word >= 0)
