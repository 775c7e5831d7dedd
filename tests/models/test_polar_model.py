import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import ROLES_FILE, SMALL_HEAD
from transformers import AutoModel

from modeling_polar import CoDiaBertModel, DialogueTokenizer, PolarForConversationalSRL
from modeling_polar.models.polar_windows import split_windows
from modeling_polar.models.text_words import split_words
from modeling_polar.training import RoleCollator, read_role_rows, role_examples

TURNS = [
    {"speaker": "ana", "words": ["you", "broke", "the", "build"]},
    {"speaker": "bo", "words": ["i", "fixed", "it", "again"]},
    {"speaker": "cy", "words": ["thanks", "i", "like", "it"]},
]
FIXED = torch.tensor([[[8, 9]]])


def build(backbone, **options):
    torch.manual_seed(0)
    model = PolarForConversationalSRL.from_backbone(backbone, **SMALL_HEAD | options)
    for table in (model.encoder.speaker_embeddings, model.encoder.predicate_embeddings):
        if table is not None:
            torch.nn.init.normal_(table.weight, std=0.1)
    return model, DialogueTokenizer.from_backbone(backbone)


def run(model, tokenizer, dialogues, predicates=FIXED):
    inputs = tokenizer(dialogues, padding=True, return_tensors="pt")
    return model(**inputs, predicates=predicates, output_logits=True, output_graph=True)


def test_an_untrained_codiabert_is_its_backbone(backbone):
    inputs = DialogueTokenizer.from_backbone(backbone)(TURNS, return_tensors="pt")
    plain = AutoModel.from_pretrained(backbone)(input_ids=inputs.input_ids)
    torch.testing.assert_close(
        CoDiaBertModel.from_backbone(backbone)(**inputs)[0], plain[0], atol=1e-5, rtol=0
    )


@pytest.mark.parametrize("turn_causal", [True, False])
@pytest.mark.parametrize("attention", ["sdpa", "eager"])
def test_neither_padding_nor_a_later_turn_changes_a_result(backbone, turn_causal, attention):
    model, tokenizer = build(backbone, turn_causal=turn_causal, layer_mix=True, outside_penalty=5.0)
    model.encoder.backbone.set_attn_implementation(attention)
    alone = run(model, tokenizer, [TURNS[:2]])
    both = run(model, tokenizer, [TURNS[:2], TURNS], torch.tensor([[[8, 9], [-1, -1]], [[8, 9], [14, 15]]]))
    assert alone.arguments[0, 0, 0] == 0
    for row in (0, 1):
        torch.testing.assert_close(both.logits[row, 0, :11], alone.logits[0, 0], atol=1e-4, rtol=0)
        torch.testing.assert_close(
            both.predicate_logits[row, :11], alone.predicate_logits[0], atol=1e-4, rtol=0
        )
        assert both.arguments[row][both.arguments[row, :, 0] == 0].tolist() == alone.arguments[0].tolist()
    earlier = run(model, tokenizer, [[{"speaker": "ana", "words": ["i", "like", "the", "film"]}, TURNS[1]]])
    assert not torch.allclose(earlier.logits[0, 0, 7:], alone.logits[0, 0, 7:], atol=1e-3)


def test_eval_mode_repeats_and_training_samples(bert):
    model, tokenizer = build(
        bert, dropout=0.0, backbone_options={"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    )
    assert torch.equal(run(model, tokenizer, [TURNS]).logits, run(model, tokenizer, [TURNS]).logits)
    model.train()
    assert not torch.equal(run(model, tokenizer, [TURNS]).graph, run(model, tokenizer, [TURNS]).graph)


def test_the_graph_is_sparse_with_rows_of_its_own(bert):
    graph = run(*build(bert), [TURNS]).graph[0, 0]
    visible = graph[:11, :11]
    assert (visible == 0).any() and not graph[:, 11:].any()
    torch.testing.assert_close(visible.sum(1), torch.ones(11))
    assert torch.pdist(visible).min() > 1e-3
    assert run(*build(bert, pruning=False), [TURNS]).graph[0, 0, :11].sum(1).max() > 1.5


@pytest.mark.parametrize(
    ("setting", "gone"),
    [
        ({"latent_graph": False}, "tagger.graph."),
        ({"gaussian": "none"}, "inducer"),
        ({"gaussian": "printed"}, "log_width"),
        ({"pruning": False}, "pruning"),
        ({"gate": False}, "gate"),
        ({"max_speakers": 0}, "speaker_embeddings"),
    ],
)
def test_a_switch_removes_its_part_and_nothing_else(bert, setting, gone):
    full, tokenizer = build(bert)
    variant, _ = build(bert, **setting)
    keys = variant.load_state_dict(full.state_dict(), strict=False)
    assert not keys.missing_keys
    assert set(keys.unexpected_keys) == {name for name in full.state_dict() if gone in name} != set()
    assert not torch.allclose(
        run(full, tokenizer, [TURNS]).logits, run(variant, tokenizer, [TURNS]).logits, atol=1e-4
    )


@pytest.mark.parametrize(("turn_causal", "rows"), [(True, 1), (False, 4)])
def test_the_encodings_differ_in_how_often_they_encode(bert, turn_causal, rows):
    model, tokenizer = build(bert, turn_causal=turn_causal)
    seen = []
    model.encoder.register_forward_hook(lambda module, inputs, output: seen.append(len(output[0])))
    run(model, tokenizer, [TURNS], torch.tensor([[[3, 4], [8, 9], [14, 15]]]))
    assert sum(seen) == rows


def test_speaker_labels_give_you_the_other_speakers_id(bert):
    ids = []
    for setting in (False, True):
        model, tokenizer = build(bert, pronoun_speakers=setting)
        ids.append(
            role_examples([{"turns": TURNS[:1], "frames": []}], tokenizer, model.config)[0]["speaker_ids"]
        )
    assert (ids[0][3:5], ids[1][3:5]) == ([1, 1], [2, 1])


@pytest.mark.parametrize("span_softmax", [False, True])
def test_it_learns_its_examples_and_alpha_moves(bert, span_softmax):
    model, tokenizer = build(
        bert, roles=["WHO", "ITEM", "PLACE"], context_size=32, dropout=0.0, span_softmax=span_softmax
    )
    batch = RoleCollator(tokenizer)(role_examples(read_role_rows(ROLES_FILE), tokenizer, model.config))
    optimizer = torch.optim.Adam(model.parameters(), 5e-3)
    for _ in range(80):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    output = model(**batch)
    assert [sorted(rows) for rows in output.arguments.tolist()] == [
        sorted(rows) for rows in batch["labels"].tolist()
    ]
    assert abs(model.alpha - 1.5) > 0.005


@pytest.mark.parametrize("span_softmax", [False, True])
def test_bf16_autocast_stays_finite(bert, span_softmax):
    model, tokenizer = build(bert, roles=["WHO", "ITEM", "PLACE"], span_softmax=span_softmax)
    batch = RoleCollator(tokenizer)(role_examples(read_role_rows(ROLES_FILE), tokenizer, model.config))
    with torch.autocast("cpu", torch.bfloat16):
        loss = model.train()(**batch).loss
    loss.backward()
    assert loss.isfinite() and all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_a_batch_without_predicates_has_a_loss(bert):
    model, tokenizer = build(bert)
    loss = model(
        **RoleCollator(tokenizer)(role_examples([{"turns": TURNS, "frames": []}], tokenizer, model.config))
    ).loss
    assert loss.isfinite() and loss.requires_grad


def test_bad_settings_and_predicates_are_refused(bert):
    with pytest.raises(ValueError, match="no setting gaussain"):
        build(bert, gaussain="none")
    with pytest.raises(ValueError, match="outside its dialogue"):
        run(*build(bert), [TURNS[:1]])


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["yes", ".", "zzzz"]), max_size=30), min_size=1, max_size=8))
def test_windows_fit_and_label_each_word_once(bert, texts):
    tokenizer = DialogueTokenizer.from_backbone(bert)
    turns = [{"speaker": index % 2, "words": words} for index, words in enumerate(texts)]
    nodes = [None, *(word for words in texts for word in [None, *words])]
    windows = split_windows(tokenizer, turns, 32)
    assert all(len(tokenizer(window.turns).input_ids) <= 32 for window in windows)
    labelled = [node for window in windows for node in window.nodes[window.first :] if nodes[node]]
    assert labelled == [index for index, word in enumerate(nodes) if word]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("  I don't  know, it's 3.5!", "I|do|n't|know|,|it|'s|3.5|!"),
        ("see https://example.org/a?b=1.", "see|https://example.org/a?b=1|."),
        ("cafe\u0301 👍 \u200b...", "cafe\u0301|👍|..."),
        ("她是护士，2009年毕业", "她|是|护士|，|2009年|毕业"),
    ],
)
def test_word_splitting(text, words):
    assert "|".join(text[start:end] for start, end in split_words(text)) == words


def test_a_pasted_text_is_read_in_short_windows_and_changes_none_before_it(bert):
    tokenizer = DialogueTokenizer.from_backbone(bert)
    turns = [{"speaker": 1, "words": ["yes"] * 150}, {"speaker": 2, "words": ["no", "."] * 300}]
    first, *rest = split_windows(tokenizer, turns, 512)
    assert [first] == split_windows(tokenizer, turns[:1], 512)
    assert len(rest) > 6 and all(len(window.nodes) < 100 for window in rest)
