import pytest
import torch
from samples import SMALL_HEAD

from modeling_polar import DialogueTokenizer, PolarForConversationalSRL
from modeling_polar.models.polar_links import Links
from modeling_polar.models.polar_nodes import KINDS
from modeling_polar.models.polar_prediction import Request, predict_roles

TURNS = [
    {"speaker": "ana", "words": ["you", "broke", "the", "build"]},  # nodes 2 to 5
    {"speaker": "bo", "words": ["i", "fixed", "it"]},  # 7 to 9
    {"speaker": "ana", "words": ["thanks", "yes"]},  # 11 and 12
]
PREDICATES = torch.tensor([[[8, 9]]])
GOLD = [[9, KINDS.index("pronoun"), 4, 6], [11, KINDS.index("reply"), 8, 10]]


@pytest.fixture(scope="module")
def taught(bert):
    """A model that knows the dialogue by heart, in which the tagger gives "it" a role."""
    torch.manual_seed(0)
    options = {"layer_mix": True, "dropout": 0.0, "pointer_size": 16, "pointer_dropout": 0.0}
    model = PolarForConversationalSRL.from_backbone(bert, **SMALL_HEAD | options, latent_graph=False)
    tokenizer = DialogueTokenizer.from_backbone(bert)
    inputs = tokenizer([TURNS], return_tensors="pt")
    labels = {"labels": torch.tensor([[[0, 1, 9, 10]]]), "reference_targets": torch.tensor([GOLD])}
    optimizer = torch.optim.Adam(model.train().parameters(), lr=1e-2)
    for _ in range(60):
        model(**inputs, predicates=PREDICATES, **labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return model.eval(), tokenizer


def test_forward_and_prediction_hand_a_pronouns_role_to_its_phrase(taught):
    model, tokenizer = taught
    output = model(**tokenizer([TURNS], return_tensors="pt"), predicates=PREDICATES)
    assert output.references[output.reference_scores > 0.5].tolist() == GOLD
    assert output.arguments.tolist() == [[[0, 1, 4, 6]]]
    [argument] = predict_roles(model, tokenizer, [Request(TURNS, [(8, 9)])])[0].frames[0]["arguments"]
    assert (argument["role"], argument["start"], argument["end"]) == ("ARG1", 4, 6)


def test_a_reply_gets_the_frame_of_a_context_turn(taught):
    [prediction] = predict_roles(*taught, [Request(TURNS, first=10)], threshold=1.0)
    assert not prediction.frames
    assert [(span["start"], span["end"]) for span in prediction.implied[11]["arguments"]] == [(4, 6)]


def test_neither_padding_nor_a_later_turn_changes_a_reference(taught):
    model, tokenizer = taught
    alone = model(**tokenizer([TURNS[:2]], return_tensors="pt"))
    both = model(**tokenizer([TURNS[:2], TURNS], padding=True, return_tensors="pt"))
    for row in (0, 1):
        early = (both.references[row, :, 0] >= 0) & (both.references[row, :, 0] < 10)
        assert both.references[row, early].tolist() == alone.references[0].tolist()
        torch.testing.assert_close(both.reference_scores[row, early], alone.reference_scores[0])


@pytest.mark.parametrize(
    "row", [[-100] * 4, [9, 0, -1, -1], [9, 0, 5, 8]], ids=["none", "outside", "no phrase"]
)
def test_the_loss_is_finite_without_a_phrase_to_point_to(taught, row):
    model, tokenizer = taught
    loss = model(**tokenizer([TURNS], return_tensors="pt"), reference_targets=torch.tensor([[row]])).loss
    assert 0 < loss < 100


def test_a_dialogue_in_which_nothing_is_asked_has_no_references(taught):
    model, tokenizer = taught
    inputs = tokenizer([TURNS], return_tensors="pt")
    assert (model(**inputs, known_kinds=torch.zeros(1, 13)).references == -100).all()


@pytest.mark.parametrize(
    ("reference", "before", "after"),
    [
        ((9, "pronoun", 4, 6), [("ARG2", 8, 10)], [("ARG2", 4, 6)]),
        ((9, "pronoun", 6, 7), [("ARG1", 9, 10)], [("ARG1", 9, 10)]),
        ((7, "ARG1", 4, 6), [("ARG0", 1, 2)], [("ARG0", 1, 2), ("ARG1", 4, 6)]),
        ((7, "ARG1", 4, 6), [("ARG1", 8, 10)], [("ARG1", 8, 10)]),
        ((7, "ARG0", 4, 6), [("ARG1", 1, 2)], [("ARG0", 4, 6)]),
        ((9, "pronoun", 4, 6), [("ARG0", 0, 1), ("ARG0", 1, 2)], [("ARG0", 1, 2)]),
    ],
    ids=[
        "after a preposition",
        "same sentence",
        "gap",
        "no gap after all",
        "subject that is no speaker",
        "said once",
    ],
)
def test_a_reference_changes_a_frame(reference, before, after):
    found = dict(zip(("node", "kind", "start", "end"), reference, strict=True), score=0.9)
    links = Links([found], [False] * 10, [True] * 2 + [False] * 8, [0] * 6 + [1] * 4, KINDS)
    arguments = [{"role": role, "start": start, "end": end, "score": 1.0} for role, start, end in before]
    links.apply({"start": 7, "end": 8, "arguments": arguments})
    assert [(span["role"], span["start"], span["end"]) for span in arguments] == after
