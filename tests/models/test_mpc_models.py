"""The task models, GIFT, shared-context selection, pipelines and checkpoints."""

import json
import subprocess
import sys

import pytest
import torch
import transformers as hf
from mpc_samples import OTHER, WORKED, layout_of, pretraining_batches, shaken, tokenizer_of
from peft import PeftModel, get_peft_model

from modeling_polar import (
    MpcBertConfig,
    MpcBertForAddresseeRecognition,
    MpcBertForPreTraining,
    MpcBertForResponseSelection,
    MpcBertForSpeakerIdentification,
    MpcBertModel,
)
from modeling_polar.models import pipeline_mpc
from modeling_polar.models.mpc_gift import OTHER as UNRELATED
from modeling_polar.models.mpc_gift import REPLIED_BY, REPLIES_TO, SAME, gift_attention, relations
from modeling_polar.models.mpc_inputs import pad
from modeling_polar.models.mpc_prediction import MpcPredictor
from modeling_polar.training.adapters import lora_config

MESSAGES = [{"speaker": turn["speaker"], "text": turn["text"]} for turn in WORKED["turns"][:6]]
CANDIDATES = ["thanks", "the film was a film i did like", "", "try the disk again"]
TASKS = {
    "addressee-recognition": MpcBertForAddresseeRecognition,
    "speaker-identification": MpcBertForSpeakerIdentification,
    "response-selection": MpcBertForResponseSelection,
}


def inputs(backbone, **changes):
    """The worked conversation's first six turns, with fields of some turns changed: `turn_5={...}`."""
    layout = layout_of(backbone)
    turns = [turn | changes.get(f"turn_{index}", {}) for index, turn in enumerate(WORKED["turns"][:6])]
    return pad([layout.utterances(layout.turns(turns))])


def pipeline_of(task, bert, **settings):
    return hf.pipeline(
        task, shaken(TASKS[task].from_backbone(bert, **settings)), tokenizer=tokenizer_of(bert)
    )


@pytest.mark.parametrize("gift", [False, True])
def test_an_untrained_encoder_equals_its_backbone(backbone, gift):
    batch = inputs(backbone)
    expected = hf.AutoModel.from_pretrained(backbone)(input_ids=batch["input_ids"])[0]
    torch.testing.assert_close(MpcBertModel.from_backbone(backbone, gift=gift)(**batch)[0], expected)


def test_gift_relations_and_scaling():
    found = relations(torch.tensor([[0, 1, 2]]), torch.tensor([[-1, 0, -1]]))
    assert found[0].tolist() == [
        [SAME, REPLIED_BY, UNRELATED],
        [REPLIES_TO, SAME, UNRELATED],
        [UNRELATED, UNRELATED, SAME],
    ]
    layer, keys = torch.nn.Identity(), torch.tensor([2.0, 4.0, 9.0]).view(1, 1, 3, 1)
    layer.layer_idx = 1
    scales = torch.tensor([[7.0, 3.0], [7.0, 0.5], [7.0, 0.0]]).view(1, 1, 3, 2)
    mask = torch.tensor([0, 0, -1e9])
    _, weights = gift_attention(layer, torch.ones(1, 1, 1, 1), keys, keys, mask, 0.5, gift_scales=scales)
    torch.testing.assert_close(weights.flatten(), torch.tensor([3.0, 1.0, -torch.inf]).softmax(0))


def test_gift_never_sees_the_edge_it_predicts(backbone):
    model = shaken(MpcBertForAddresseeRecognition.from_backbone(backbone, gift=True))
    logits = model(**inputs(backbone)).logits
    for parent in range(-1, 5):
        assert torch.equal(model(**inputs(backbone, turn_5={"reply_to": parent})).logits, logits)
    assert not torch.equal(model(**inputs(backbone, turn_4={"reply_to": 1})).logits, logits)
    assert (logits[0, :5] == -1e4).all()  # turns whose edges are visible are not scored
    with pytest.raises(ValueError, match="fine-tuning"):
        MpcBertForPreTraining.from_backbone(backbone, gift=True)


def test_the_speaker_to_identify_is_masked(bert):
    model = shaken(MpcBertForSpeakerIdentification.from_backbone(bert))
    logits = model(**inputs(bert)).logits
    assert torch.equal(model(**inputs(bert, turn_5={"speaker": "cy"})).logits, logits)
    assert not torch.equal(model(**inputs(bert, turn_4={"speaker": "cy"})).logits, logits)


@pytest.mark.parametrize("gift", [False, True])
def test_a_shared_context_scores_as_one_candidate_at_a_time(backbone, gift):
    model = shaken(
        MpcBertForResponseSelection.from_backbone(backbone, turn_causal=True, gift=gift, max_tokens=28)
    )
    predictor, passes = MpcPredictor(model, tokenizer_of(backbone)), []
    model.encoder.register_forward_hook(lambda module, given, output: passes.append(len(output[0])))
    together = predictor.score_responses([WORKED["turns"], OTHER["turns"]], [CANDIDATES, CANDIDATES[:1]])
    assert passes == [2] and len(set(together[0])) == 4
    *context, last = predictor.layout.turns(WORKED["turns"])
    for text, score in zip(CANDIDATES, together[0], strict=True):
        batch = pad(
            predictor.layout.responses(context, [last._replace(tokens=predictor.layout.tokens(text))])
        )
        own_cls = batch.pop("candidate_ids")[0].argmax()
        alone = model.response_head(model.pooler(model.encoder(**batch)[0][0, own_cls]))
        assert alone.item() == pytest.approx(score, abs=1e-4)


def test_mean_pooling_reads_a_turn_alone_and_carries_over_with_the_speaker_table(bert, tmp_path):
    source = MpcBertForPreTraining.from_backbone(bert, pooling="mean", speaker_init_range=0.5)
    states, turn_ids = torch.tensor([[[1.0], [3.0], [8.0], [99.0]]]), torch.tensor([[0, 0, 1, -1]])
    assert source.pool(states, turn_ids, 3).flatten().tolist() == [2, 8, 0]
    assert source.encoder.speaker_embeddings.weight.std().item() == pytest.approx(0.5, abs=0.1)
    source.save_pretrained(tmp_path)
    model = MpcBertForResponseSelection.from_backbone(tmp_path, turn_causal=True, speaker_init_range=0.5)
    assert model.config.pooling == "mean"
    assert torch.equal(model.encoder.speaker_embeddings.weight, source.encoder.speaker_embeddings.weight)
    score = MpcPredictor(shaken(model), tokenizer_of(bert)).score_responses
    alone = [score([WORKED["turns"]], [[text]])[0][0] for text in CANDIDATES]
    assert score([WORKED["turns"]], [CANDIDATES])[0] == pytest.approx(alone, abs=1e-4)


def test_task_models_start_from_the_pretrained_heads(bert, tmp_path):
    source = shaken(MpcBertForPreTraining.from_backbone(bert))
    source.save_pretrained(tmp_path)
    for model_class, head in zip(TASKS.values(), ("reply_head", "speaker_head", "pooler"), strict=True):
        model = model_class.from_backbone(tmp_path, gift=True)
        torch.testing.assert_close(getattr(model, head).state_dict(), getattr(source, head).state_dict())
        torch.testing.assert_close(
            model.encoder.speaker_embeddings.weight, source.encoder.speaker_embeddings.weight
        )


def test_pretraining_starts_from_berts_own_heads(bert, tmp_path):
    source = hf.BertForPreTraining(hf.AutoConfig.from_pretrained(bert)).eval()
    torch.nn.init.normal_(source.cls.predictions.bias)
    source.save_pretrained(tmp_path)
    batch = inputs(bert)
    labels = {"labels": batch["input_ids"], "next_sentence_label": torch.tensor([1])}
    ours = MpcBertForPreTraining.from_backbone(tmp_path)
    loss = ours(**batch, **labels, next_sentence_labels=torch.tensor([1])).loss
    torch.testing.assert_close(loss, source(batch["input_ids"], **labels).loss)


@pytest.mark.parametrize("model_class", [MpcBertForPreTraining, MpcBertForSpeakerIdentification])
def test_an_adapter_keeps_heads_speakers_and_gift(bert, tmp_path, model_class):
    gift = model_class is not MpcBertForPreTraining
    batch = inputs(bert) if gift else pretraining_batches(layout_of(bert), [WORKED, OTHER])(0)
    base = model_class.from_backbone(bert, gift=gift)
    adapted = shaken(get_peft_model(base, lora_config(base, r=2))).eval()
    adapted.save_pretrained(tmp_path)
    loaded = PeftModel.from_pretrained(model_class.from_backbone(bert, gift=gift), tmp_path)
    torch.testing.assert_close(loaded.merge_and_unload()(**batch)[0], adapted(**batch)[0])


def test_gift_trains_under_autocast_and_checkpointing(bert):
    model = MpcBertForSpeakerIdentification.from_backbone(bert, gift=True).train()
    model.activation_checkpointing_enable()
    labels = torch.zeros(1, 7, 7)
    labels[0, 5, 1] = 1
    with torch.autocast("cpu", torch.bfloat16):
        loss = model(**inputs(bert), labels=labels).loss
    loss.backward()
    assert (model.encoder.gift.scalars.value.grad.abs() > 0).all()


@pytest.mark.parametrize(
    "settings", [{"objectives": ["rur", "x"]}, {"objectives": []}, {"max_turns": 1}, {"max_tokens": 20}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        MpcBertConfig(**settings)


def test_the_addressee_pipeline(bert):
    pipe = pipeline_of("addressee-recognition", bert, max_turns=3)
    messages = [
        {"speaker": "ana", "text": "the build broke", "id": "a"},
        {"speaker": None, "text": "bo joined"},
        {"speaker": "bo", "text": "try again"},
        {"speaker": "cy", "text": "no", "reply_to": "a"},
        {"speaker": "ana", "text": "bo: thanks"},
        {"speaker": "bo", "text": "yes"},
    ]
    results = pipe(messages)
    assert [(r["id"], r["addressee"], r["addressee_source"]) for r in results[:5]] == [
        ("a", None, None),
        ("1", None, None),
        ("2", "ana", "model"),
        ("3", "ana", "platform"),
        ("4", "bo", "mention"),
    ]
    assert results[5]["addressee"] in ("ana", "cy") and 0.5 <= results[5]["addressee_score"] < 1
    assert pipe([messages[:3], [], messages, MESSAGES], batch_size=4)[:3] == [results[:3], [], results]


def test_the_speaker_pipeline(bert):
    pipe = pipeline_of("speaker-identification", bert)
    ranked = pipe([*MESSAGES[:5], {"text": "fixed it"}])
    scores = [entry["score"] for entry in ranked]
    assert sorted(entry["speaker"] for entry in ranked) == ["ana", "bo", "cy"]
    assert scores == sorted(scores, reverse=True) and sum(scores) == pytest.approx(1, abs=1e-3)
    assert pipe([MESSAGES, MESSAGES[:1], []], batch_size=3) == [ranked, [], []]


@pytest.mark.parametrize("turn_causal", [False, True])
def test_the_response_pipeline(bert, turn_causal, monkeypatch):
    warnings = []
    monkeypatch.setattr(pipeline_mpc.logger, "warning", warnings.append)
    pipe = pipeline_of("response-selection", bert, turn_causal=turn_causal, max_turn_tokens=8)
    ranked = pipe(MESSAGES, candidates=CANDIDATES * 5)
    assert sorted(entry["index"] for entry in ranked) == list(range(20))
    assert [entry["score"] for entry in ranked] == sorted((entry["score"] for entry in ranked), reverse=True)
    rows = ({"messages": MESSAGES, "candidates": [text]} for text in CANDIDATES)
    alone = {result[0]["text"]: result[0]["score"] for result in pipe(rows, batch_size=3)}
    assert [entry["score"] for entry in ranked] == pytest.approx([alone[e["text"]] for e in ranked], abs=2e-4)
    assert pipe(MESSAGES, candidates=["thanks"], speaker="cy")[0]["score"] != alone["thanks"]
    assert not warnings and pipe(MESSAGES, candidates=["no " * 11]) and "3 tokens" in warnings[0]
    with pytest.raises(ValueError, match="candidates"):
        pipe(MESSAGES, candidates="thanks")


WITHOUT_THE_LIBRARY = """
import json, sys
sys.modules["modeling_polar"] = sys.modules["tokenization"] = None
from transformers import AutoModel, AutoTokenizer, pipeline
folder, messages, calls = json.loads(sys.argv[1])
results = [
    pipeline(task, f"{folder}/{task}", trust_remote_code=True)(messages, **options) for task, options in calls
]
batch = AutoTokenizer.from_pretrained(f"{folder}/base", trust_remote_code=True)(messages, return_tensors="pt")
model = AutoModel.from_pretrained(f"{folder}/base", trust_remote_code=True)
print(json.dumps([*results, model(**batch).reply_logits.tolist()]))
"""


def test_checkpoints_stand_alone(bert, tmp_path, monkeypatch):
    calls = [(task, {"candidates": CANDIDATES} if task == "response-selection" else {}) for task in TASKS]
    messages, expected = [*MESSAGES[:3], MESSAGES[3] | {"reply_to": "1"}, *MESSAGES[4:]], []
    for task, options in calls:
        pipe = pipeline_of(task, bert, gift=True)
        expected.append(pipe(messages, **options))
        pipe.model.save_pretrained(tmp_path / task)
        pipe.tokenizer.save_pretrained(tmp_path / task)
    base = shaken(MpcBertForPreTraining.from_backbone(bert))
    base.save_pretrained(tmp_path / "base")
    tokenizer_of(bert).save_pretrained(tmp_path / "base")
    monkeypatch.setenv("HF_MODULES_CACHE", str(tmp_path / "modules"))
    command = [sys.executable, "-c", WITHOUT_THE_LIBRARY, json.dumps([str(tmp_path), messages, calls])]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    *results, logits = json.loads(done.stdout.splitlines()[-1])
    assert results == expected
    torch.testing.assert_close(torch.tensor(logits), base(**inputs(bert)).reply_logits)
