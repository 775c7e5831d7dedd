"""Each objective's samples against the worked conversation, and a tiny model learning them."""

import random
from collections import Counter
from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from mpc_samples import OTHER, WORKED, conversation, layout_of, pretraining_batches, shaken

from modeling_polar import MpcBertForPreTraining
from modeling_polar.models.configuration_mpc import OBJECTIVES
from modeling_polar.models.modeling_mpc_pretraining import LANGUAGE, RESTORATION, SHARED_NODE, STRUCTURE
from modeling_polar.models.mpc_heads import PointerHead, matching_losses
from modeling_polar.models.mpc_inputs import pad
from modeling_polar.training.mpc.collators import MpcMatchingCollator, MpcResponseCollator
from modeling_polar.training.mpc.examples import conversation_examples
from modeling_polar.training.mpc.objectives import mask_tokens

UTTERANCES = (
    "[CLS] the build broke [CLS] try again [CLS] the disk [CLS] i did "
    "[CLS] no [CLS] fixed it [CLS] hello [SEP]"
)
SPEAKERS = "111122233311111222444"


def samples(bert, objective, epochs=30, **options):
    layout = layout_of(bert, objectives=[objective])
    batch = pretraining_batches(layout, [WORKED, OTHER], **options)
    return layout.tokenizer, [
        {name: value[0] for name, value in batch(epoch).items()} for epoch in range(epochs)
    ]


def shown(tokenizer, sample, view, field="input_ids"):
    values = sample[field][view][sample["attention_mask"][view].bool()].tolist()
    return (
        " ".join(tokenizer.convert_ids_to_tokens(values))
        if field == "input_ids"
        else "".join(map(str, values))
    )


def pairs(labels):
    return set(map(tuple, labels.nonzero().tolist()))


def test_reply_to_utterance_recognition(bert):
    tokenizer, drawn = samples(bert, "rur")
    assert shown(tokenizer, drawn[0], STRUCTURE) == UTTERANCES
    assert shown(tokenizer, drawn[0], STRUCTURE, "speaker_ids") == SPEAKERS
    links = [pairs(sample["reply_labels"]) for sample in drawn]
    assert {len(part) for part in links} == {4}
    assert set().union(*links) == {(1, 0), (2, 0), (3, 1), (4, 2), (5, 3), (6, 0)}
    assert not drawn[0]["attention_mask"][1:].any() and not drawn[0]["speaker_labels"].any()


def test_identical_speaker_searching(bert):
    tokenizer, drawn = samples(bert, "iss")
    found = {
        shown(tokenizer, sample, STRUCTURE, "speaker_ids"): pairs(sample["speaker_labels"])
        for sample in drawn
    }
    assert found == {
        "111122233300000222444": {(3, 0), (4, 0), (4, 3)},
        "111122233300011000444": {(3, 0), (5, 1)},
        "111122233311100000444": {(4, 0), (4, 3), (5, 1)},
    }


def test_pointer_consistency_distinction(bert):
    _, drawn = samples(bert, "pcd")
    triples = {tuple(map(tuple, triple)) for sample in drawn for triple in sample["pointer_labels"].tolist()}
    assert {triple[:2] for triple in triples} == {((1, 0), (5, 3)), ((5, 3), (1, 0))}  # both are bo to ana
    assert {triple[2] for triple in triples} == {(2, 0), (3, 1), (4, 2), (6, 0)}


def test_masked_shared_utterance_restoration(bert):
    tokenizer, (sample,) = samples(bert, "msur", epochs=1)
    assert shown(tokenizer, sample, RESTORATION) == UTTERANCES.replace(
        "the build broke", "[MASK] [MASK] [MASK]"
    )
    assert shown(tokenizer, sample, RESTORATION, "speaker_ids") == SPEAKERS
    gold = tokenizer.convert_tokens_to_ids(["the", "build", "broke"])
    assert sample["restoration_labels"].tolist() == [-100, *gold, *[-100] * 17]


def test_shared_node_detection(bert):
    tokenizer, drawn = samples(bert, "snd", epochs=60)
    found = {shown(tokenizer, sample, SHARED_NODE): int(sample["shared_node_labels"]) for sample in drawn}
    assert found == {
        "[CLS] try again i did fixed it [SEP] the disk [SEP]": 0,
        "[CLS] try again i did fixed it [SEP] yes [SEP]": 1,
        "[CLS] try again i did fixed it [SEP] thanks [SEP]": 1,
        "[CLS] try again [SEP] the disk no [SEP]": 0,
        "[CLS] yes [SEP] the disk no [SEP]": 1,
        "[CLS] thanks [SEP] the disk no [SEP]": 1,
    }
    true = next(s for s in drawn if shown(tokenizer, s, SHARED_NODE).endswith("it [SEP] the disk [SEP]"))
    assert shown(tokenizer, true, SHARED_NODE, "token_type_ids") == "00000000111"
    assert shown(tokenizer, true, SHARED_NODE, "speaker_ids") == "22211222333"


def test_speaker_ids_do_not_give_shared_nodes_away(bert):
    """A table from the turns' speakers and sides to the label, filled in on other epochs, is at chance."""
    rng = random.Random(0)
    rows = [
        conversation(
            *((rng.choice("pqr"), "yes", rng.randrange(n) if n else -1) for n in range(7)), name=str(i)
        )
        for i in range(60)
    ]
    batches, seen = pretraining_batches(layout_of(bert, objectives=["snd"]), rows), []
    for batch in map(batches, range(40)):
        ids = (10 * batch["speaker_ids"] + batch["token_type_ids"])[:, SHARED_NODE].tolist()
        labels = batch["shared_node_labels"].tolist()
        seen += [
            (tuple(filter(None, row)), label) for row, label in zip(ids, labels, strict=True) if label >= 0
        ]
    counts, held_out = Counter(seen[:1200]), seen[1200:]
    right = sum((counts[key, 1] > counts[key, 0]) == label for key, label in held_out)
    assert len(held_out) > 1000 and right / len(held_out) < 0.53


def test_the_shared_node_head_reads_the_whole_second_side(bert):
    model = MpcBertForPreTraining.from_backbone(bert, objectives=["snd"], pooling="mean")
    layout, states = layout_of(bert), []
    turns = layout.turns(WORKED["turns"])
    batch = pad([layout.pair(turns[:1], turns[1:3])])
    model.encoder.register_forward_hook(lambda module, inputs, output: states.append(output[0]))
    model.pooler.register_forward_pre_hook(lambda module, inputs: states.append(inputs[0]))
    model(**batch, shared_node_labels=torch.tensor([0]))
    torch.testing.assert_close(states[1][0], states[0][batch["token_type_ids"] == 1].mean(0))


def test_next_sentence_prediction(bert):
    tokenizer, drawn = samples(bert, "nsp")
    context = "[CLS] the build broke try again the disk i did no fixed it [SEP]"
    found = {shown(tokenizer, sample, LANGUAGE): int(sample["next_sentence_labels"]) for sample in drawn}
    assert found == {f"{context} hello [SEP]": 0, f"{context} thanks [SEP]": 1}
    assert {shown(tokenizer, sample, LANGUAGE, "speaker_ids") for sample in drawn} == {"1111223311122244"}


def test_masked_language_modelling(bert):
    tokenizer, drawn = samples(bert, "mlm")
    text = "[CLS] the build broke try again the disk i did no fixed it [SEP] hello [SEP]"
    original = torch.tensor(tokenizer.convert_tokens_to_ids(text.split()))
    for sample in drawn:
        chosen = sample["labels"] != -100
        assert chosen.sum() == 2 and not chosen[[0, 13, 15]].any()  # 15% of 13 words, and no special token
        assert torch.equal(torch.where(chosen, sample["labels"], sample["input_ids"][LANGUAGE]), original)
        assert sample["next_sentence_labels"] == -100


def test_masking_is_80_10_10_up_to_its_limit():
    encoding = {"input_ids": [7] * 40_000}
    labels = mask_tokens(encoding, range(40_000), Random(0), mask_token=4, words=[9], limit=5000)
    chosen = [token for token, label in zip(encoding["input_ids"], labels, strict=True) if label == 7]
    assert [chosen.count(token) / 5000 for token in (4, 9, 7)] == pytest.approx([0.8, 0.1, 0.1], abs=0.02)


def test_samples_depend_on_seed_and_epoch_only(bert):
    def draw(epoch, seed=0, rows=slice(None)):
        batch = pretraining_batches(layout_of(bert), [OTHER, WORKED], seed=seed)(epoch, rows)
        return batch["input_ids"][-1][batch["attention_mask"][-1].bool()].tolist()

    assert draw(1) == draw(1, rows=slice(1, 2))
    assert draw(2) != draw(1) != draw(1, seed=1)


def test_matching_loss_sums_over_gold_turns():
    logits = torch.tensor([[[1.0, 2.0, 1.0]]]).log()
    losses, scored = matching_losses(logits, torch.tensor([[[1, 1, 0]]]))
    assert scored.item() and losses.item() == pytest.approx(torch.tensor(8.0).log().item())


def test_pointers_follow_equations_3_to_5():
    head, turns = PointerHead(4), torch.randn(1, 4, 4)
    u = head.transform(turns[0])
    p = [head.compress(torch.cat([u[i] - u[j], u[i] * u[j]])).relu() for i, j in ((1, 0), (3, 2), (2, 1))]
    expected = torch.stack([(p[0] @ head.bilinear.matrix.weight @ other / 2).sigmoid() for other in p[1:]])
    torch.testing.assert_close(head(turns, torch.tensor([[[[1, 0], [3, 2], [2, 1]]]]))[0, 0], expected)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_tiny_model_learns(bert, objective):
    torch.manual_seed(0)
    model = MpcBertForPreTraining.from_backbone(bert, objectives=[objective])
    batch = pretraining_batches(layout_of(bert, objectives=[objective]), [WORKED] * 4 + [OTHER] * 2)

    @torch.no_grad()
    def unseen():
        column = OBJECTIVES.index(objective)
        return torch.cat(
            [model(**batch(-epoch)).example_losses[:, column] for epoch in range(1, 5)]
        ).nanmean()

    before, optimizer = unseen(), torch.optim.Adam(model.parameters(), 4e-3, fused=True)
    for epoch in range(70):
        model(**batch(epoch)).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    floor = 2 / 3 * torch.tensor(2.0).log() if objective == "iss" else 0  # turn 4 has two gold turns
    assert unseen() - floor < (0.4 if objective == "mlm" else 0.2) * (before - floor)


AWKWARD = {
    "one utterance": conversation(("ana", "hello", -1)),
    "one speaker": conversation(("ana", "hello", -1), ("ana", "the build", -1), ("ana", "broke", -1)),
    "no shared node": conversation(("ana", "hello", -1), ("bo", "yes", 0), ("ana", "no", 1)),
    "more speakers than rows": conversation(*((f"p{n}", "hello", n // 2 - 1) for n in range(7))),
    "no text": conversation(("ana", "", -1), ("bo", "", 0), ("cy", "", 0)),
}


@pytest.mark.parametrize("objectives", [OBJECTIVES, ["snd"]])
def test_awkward_conversations_reach_every_weight(backbone, objectives):
    model = MpcBertForPreTraining.from_backbone(backbone, max_speakers=2, objectives=objectives).train()
    for name, row in AWKWARD.items():
        model.zero_grad()
        output = model(**pretraining_batches(layout_of(backbone, objectives=objectives), [row])(0))
        output.loss.backward()
        torch.testing.assert_close(output.loss, sum(output[f"{objective}_loss"] for objective in objectives))
        assert all(parameter.grad.isfinite().all() for parameter in model.parameters()), name


@pytest.mark.parametrize("turn_causal", [False, True])
def test_the_loss_does_not_depend_on_how_a_batch_is_split(bert, turn_causal):
    model = shaken(MpcBertForPreTraining.from_backbone(bert, turn_causal=turn_causal))
    rows = [WORKED, AWKWARD["one utterance"], OTHER, AWKWARD["one speaker"]]
    batch = pretraining_batches(layout_of(bert, turn_causal=turn_causal), rows, semantic_share=0.7)
    parts = [model(**batch(0, slice(index, index + 1))).loss for index in range(4)]
    torch.testing.assert_close(model(**batch(0)).loss, sum(parts) / 4)


@st.composite
def reply_trees(draw):
    """Turn n says only the n-th letter, so any token tells which turn it came from."""
    return conversation(
        *(
            (
                draw(st.sampled_from("pqrs")),
                f"{'abcdefghijkl'[n]} " * draw(st.integers(1, 12)),
                draw(st.integers(-1, n - 1)),
            )
            for n in range(draw(st.integers(1, 12)))
        )
    )


@settings(max_examples=120, deadline=None, database=None)
@given(
    row=reply_trees(),
    max_turns=st.integers(2, 8),
    room=st.integers(0, 30),
    causal=st.booleans(),
    epoch=st.integers(0, 9),
)
def test_speakers_turns_and_labels_stay_aligned(bert, row, max_turns, room, causal, epoch):
    limit = 4 * max_turns + room
    layout = layout_of(bert, max_turns=max_turns, max_tokens=limit, max_turn_tokens=9, turn_causal=causal)
    first = max(len(row["turns"]) - max_turns, 0)
    kept = row["turns"][first:]
    people = [turn["speaker"] for turn in kept]
    numbers = [list(dict.fromkeys(people)).index(person) + 1 for person in people]
    letters = layout.tokenizer.convert_tokens_to_ids(list("abcdefghijkl"))[first:]

    def check(batch, index, labels=None, hidden=(), ordered=True):
        real = batch["attention_mask"][index].bool()
        tokens, seen = batch["input_ids"][index], set()
        tokens = tokens if labels is None else torch.where(labels != -100, labels, tokens)
        assert real.sum() <= limit
        fields = (tokens, batch["speaker_ids"][index], batch["turn_ids"][index])
        for token, speaker, turn in zip(*(field[real].tolist() for field in fields), strict=True):
            if token not in (layout.cls, layout.sep):
                source = letters.index(token)
                assert speaker == (0 if source in hidden else numbers[source])
                assert source == turn or not ordered
                seen.add(source)
        assert not (ordered and real.any()) or seen == set(range(len(kept)))

    batch = pretraining_batches(layout, [row])(epoch)
    hidden = {i for i, _ in pairs(batch["speaker_labels"][0])}
    check(batch, (0, STRUCTURE), hidden=hidden)
    check(batch, (0, RESTORATION), batch["restoration_labels"][0])
    check(batch, (0, SHARED_NODE), ordered=False)
    check(batch, (0, LANGUAGE), batch["labels"][0])
    assert all(kept[i]["reply_to"] == first + j for i, j in pairs(batch["reply_labels"][0]))
    assert pairs(batch["speaker_labels"][0]) == {
        (i, j) for i in hidden for j in range(i) if people[i] == people[j]
    }
    for triple in batch["pointer_labels"][0].tolist():
        if triple[0][0] >= 0:
            anchor, same, other = ((people[i], people[j]) for i, j in triple)
            assert anchor == same != other

    examples = conversation_examples([row], layout)
    batch = MpcMatchingCollator(layout, "addressee")(examples)
    check(batch, 0)
    gold = {
        (i, j) for i, turn in enumerate(kept) for j in range(i) if people[i] != people[j] == turn["addressee"]
    }
    assert pairs(batch["labels"][0]) == gold
    check(MpcResponseCollator(layout, examples)(examples), (0, 0))
