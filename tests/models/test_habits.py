"""What users of transformers expect of any model, tried on every class."""

import copy
import warnings

import pytest
import torch
import transformers as hf
from mpc_samples import OTHER, WORKED, layout_of, pretraining_batches, shaken
from peft import LoraConfig, get_peft_model
from samples import CHAT, SMALL_HEAD

import modeling_polar.models as models
from modeling_polar import DialogueTokenizer
from modeling_polar.models.reply_features import MESSAGE_FEATURES, PAIR_FEATURES
from modeling_polar.training import lora_config

NAMES = [name for name in models.__all__ if hasattr(getattr(models, name), "from_backbone")]
SETTINGS = {"PolarForConversationalSRL": SMALL_HEAD, "ReplyLinker": {"window": 3, "ranker_size": 8}}


def build(name, backbone, **options):
    torch.manual_seed(0)
    return getattr(models, name).from_backbone(backbone, **SETTINGS.get(name, {}) | options)


def batch_for(name, bert):
    """Two conversations of different lengths."""
    if name == "MpcBertForPreTraining":
        return pretraining_batches(layout_of(bert), [WORKED, OTHER])(0)
    tokenizer = DialogueTokenizer.from_backbone(bert, layout="mpc" if name.startswith("Mpc") else "polar")
    encoded = tokenizer([CHAT, CHAT[:2]], padding=True, return_tensors="pt")
    batch = {key: encoded[key] for key in tokenizer.model_input_names}
    if name == "PolarForConversationalSRL":
        return batch | {"predicates": torch.tensor([[[4, 5], [10, 11]], [[4, 5], [-1, -1]]])}
    if name == "ReplyLinker":
        return {key: batch[key][:, None] for key in ("input_ids", "attention_mask")} | {
            "pair_features": torch.zeros(2, 1, 4, PAIR_FEATURES),
            "candidate_speakers": torch.ones(2, 1, 4, dtype=torch.long),
            "message_features": torch.zeros(2, 1, MESSAGE_FEATURES),
        }
    return batch


@pytest.fixture(scope="module", params=NAMES)
def case(request, bert):
    return shaken(build(request.param, bert)), batch_for(request.param, bert)


def tensors(output):
    return {name: value for name, value in output.items() if name != "example_losses"}


def test_a_resized_vocabulary_is_saved_and_loaded(case, tmp_path):
    model, batch = copy.deepcopy(case[0]), dict(case[1])
    size = model.config.backbone_config.vocab_size + 2
    model.resize_token_embeddings(size, mean_resizing=False)
    batch["input_ids"] = batch["input_ids"].index_fill(-1, torch.tensor(3), size - 1)
    model.save_pretrained(tmp_path)
    with warnings.catch_warnings(action="error", category=UserWarning):
        loaded = hf.AutoModel.from_pretrained(tmp_path)
    assert type(loaded) is type(model)
    torch.testing.assert_close(tensors(loaded(**batch)), tensors(model(**batch)))


def test_the_stock_options_of_forward(case):
    model, batch = case
    plain = model(**batch)
    torch.testing.assert_close(model(**batch, return_dict=False), plain.to_tuple(), equal_nan=True)
    words = model.get_input_embeddings()(batch["input_ids"])
    rest = {name: value for name, value in batch.items() if name != "input_ids"}
    torch.testing.assert_close(tensors(model(inputs_embeds=words, **rest)), tensors(plain))
    assert plain.hidden_states is None and plain.attentions is None
    full = model(**batch, output_hidden_states=True, output_attentions=True)
    length = batch["input_ids"].shape[-1]
    assert [layer.shape[1:] for layer in full.hidden_states] == [(length, 32)] * 3
    assert [layer.shape[1:] for layer in full.attentions] == [(2, length, length)] * 2


def test_half_precision_stays_finite(case):
    model, batch = case
    with torch.autocast("cpu", torch.float16):
        mixed = model(**batch)
    for output in (mixed, copy.deepcopy(model).half()(**batch)):
        assert all(value.isfinite().all() for value in tensors(output).values())


def test_the_copies_of_data_parallel_give_outputs_of_one_shape(case):
    model, batch = copy.deepcopy(case[0]), case[1]
    for module in model.modules():
        module._is_replica = True
    first, second = (model(**{name: value[[row]] for name, value in batch.items()}) for row in range(2))
    assert {name: value.shape for name, value in first.items()} == {k: v.shape for k, v in second.items()}


def test_an_ordinary_adapter_warns_that_it_leaves_the_heads_out(case):
    ordinary = get_peft_model(copy.deepcopy(case[0]), LoraConfig(target_modules=r".*backbone.*\.query"))
    with pytest.warns(UserWarning, match="neither trains nor saves .*lora_config"):
        ordinary.train()
    if case[0].base_model is not case[0]:
        with warnings.catch_warnings(action="error", category=UserWarning):
            get_peft_model(model := copy.deepcopy(case[0]), lora_config(model)).train()


def test_feature_extraction_gives_the_encoder_s_output(case, bert):
    model, tokenizer = case[0], DialogueTokenizer.from_backbone(bert)
    features = hf.pipeline("feature-extraction", model, tokenizer=tokenizer, device="cpu")("the build broke")
    assert torch.tensor(features).shape[-1] == (2 if "Classification" in type(model).__name__ else 32)


@pytest.fixture(scope="module")
def half_bert(bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("half")
    hf.AutoModel.from_pretrained(bert, dtype=torch.bfloat16).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("name", NAMES)
def test_precision_and_attention_are_chosen_when_building(name, bert, half_bert):
    chosen = build(name, bert, dtype=torch.bfloat16, attn_implementation="eager")
    assert chosen.base_model.backbone.config._attn_implementation == "eager"
    for model, dtype in ((chosen, torch.bfloat16), (build(name, half_bert), torch.float32)):
        assert {weight.dtype for weight in model.parameters()} == {dtype}
        assert model(**batch_for(name, bert))[0].isfinite().all()
    with pytest.raises(ValueError, match=r"plain bert model.*from_backbone"):
        getattr(models, name).from_pretrained(bert)


def test_added_tokens_are_read_inside_dialogues(backbone, tmp_path):
    tokenizer = DialogueTokenizer.from_backbone(backbone, layout="mpc")
    turns = [{"speaker": "ana", "text": f"kubectl <url> {tokenizer.sep_token}"}]
    tokenizer(turns)
    tokenizer.add_tokens(["kubectl"])
    tokenizer.add_special_tokens({"extra_special_tokens": ["<url>"]})
    tokenizer.save_pretrained(tmp_path)
    for one in (
        tokenizer,
        DialogueTokenizer.from_pretrained(tmp_path),
        DialogueTokenizer.from_backbone(tmp_path),
    ):
        ids = one(turns, layout="mpc").input_ids
        assert {len(tokenizer) - 2, len(tokenizer) - 1} <= set(ids) and ids.count(one.sep_token_id) == 1


@pytest.mark.parametrize("name", ["MpcBertModel", "CoDiaBertModel"])
def test_turn_embeddings_have_a_vector_for_each_turn(name, bert):
    batch = batch_for(name, bert)
    output = build(name, bert)(**batch)
    tokens = output.last_hidden_state[1, batch["turn_ids"][1] == 1]
    assert output.turn_embeddings.shape == (2, 4, 32) and not output.turn_embeddings[1, 2:].any()
    torch.testing.assert_close(
        output.turn_embeddings[1, 1], tokens[0] if name == "MpcBertModel" else tokens.mean(0)
    )
