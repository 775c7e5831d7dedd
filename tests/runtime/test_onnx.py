import copy
import threading

import pytest
import torch
from mpc_samples import WORKED, layout_of, shaken
from samples import CHAT, ROLES_FILE, SMALL_HEAD, close

from modeling_polar import (
    DialogueTokenizer,
    MpcBertForResponseSelection,
    PolarForConversationalSRL,
    ReplyLinker,
    load_model,
)
from modeling_polar.hub import publishing
from modeling_polar.models.mpc_inputs import pad
from modeling_polar.models.polar_prediction import Request, predict_roles
from modeling_polar.models.reply_ranker import Ancestors
from modeling_polar.models.reply_tracker import ReplyTracker
from modeling_polar.runtime.onnx_backend import OnnxBackend
from modeling_polar.runtime.onnx_export import _Ancestors, export_onnx, graph_parts
from modeling_polar.training import RoleCollator, read_role_rows, role_examples


def use_onnx(model, folder, int8, threads=1):
    model.use_backend(OnnxBackend(folder, graph_parts(model), int8=int8, threads=threads))


def test_the_exported_model_agrees_with_torch(backbone, tmp_path):
    torch.manual_seed(0)
    model = PolarForConversationalSRL.from_backbone(backbone, layer_mix=True, **SMALL_HEAD)
    tokenizer = DialogueTokenizer.from_backbone(backbone)
    model.save_pretrained(tmp_path / "run"), tokenizer.save_pretrained(tmp_path / "run")
    publishing.export(str(tmp_path / "run"), tmp_path / "out", onnx=True)

    batch = RoleCollator(tokenizer)(role_examples(read_role_rows(ROLES_FILE), tokenizer, model.config))
    expected = model(**batch, output_logits=True).logits
    use_onnx(model, tmp_path / "out", int8=False)
    torch.testing.assert_close(model(**batch, output_logits=True).logits, expected, atol=1e-3, rtol=0)
    error = load_model(tmp_path / "out", int8=True)[0](**batch, output_logits=True).logits - expected
    assert 1e-5 < error.abs().mean() < 0.02
    with pytest.raises(ValueError, match="not an empty folder"):
        publishing.export(str(tmp_path / "run"), tmp_path / "out")


@pytest.mark.parametrize(
    "setting", [{}, {"latent_graph": False}, {"turn_causal": False, "context_layers": 0}], ids=str
)
def test_each_kind_of_tagger_exports_for_any_length(bert, tmp_path, setting):
    torch.manual_seed(0)
    model = PolarForConversationalSRL.from_backbone(bert, **SMALL_HEAD | setting)
    turns = [{"speaker": index % 2, "words": ["i", "like", "the", "film"]} for index in range(12)]
    inputs = DialogueTokenizer.from_backbone(bert)(turns, return_tensors="pt")
    options = {
        "predicates": torch.tensor([[[53, 54], [58, 59]]]),
        "output_logits": True,
        "output_graph": True,
    }
    expected = model(**inputs, **options)
    export_onnx(model, tmp_path)
    torch.nn.init.zeros_(model.tagger.classifier.weight)  # only the exported tagger can now be right
    use_onnx(model, tmp_path, int8=False)
    output = model(**inputs, **options)
    torch.testing.assert_close(
        (output.logits, output.graph), (expected.logits, expected.graph), atol=1e-3, rtol=0
    )


def test_the_exported_reply_linker_agrees_with_torch(bert, tmp_path):
    torch.manual_seed(0)
    model = ReplyLinker.from_backbone(bert, window=6, ranker_size=16, text_size=4)
    tokenizer = DialogueTokenizer.from_backbone(bert)
    chat = [message | {"id": str(index)} for index, message in enumerate(CHAT * 5)]
    expected = ReplyTracker(model.runner(tokenizer)).link(chat)
    model.save_pretrained(tmp_path), export_onnx(model, tmp_path)
    torch.nn.init.zeros_(model.first_pass.score.weight)  # only the exported ranker can now be right
    use_onnx(model, tmp_path, int8=False)
    live = ReplyTracker(model.runner(tokenizer))
    assert close([live.link([message])[0] for message in chat], expected)
    assert close(ReplyTracker(model.runner(tokenizer)).link(chat), expected)


@pytest.mark.parametrize("window", [1, 2, 3, 4, 5, 33, 50])
def test_the_exported_ranker_follows_a_chain_through_the_whole_window(window):
    chain = torch.ones(window).diag(1)
    torch.testing.assert_close(_Ancestors(window)(chain)[1:], Ancestors()(chain)[1:])


def test_batches_that_run_side_by_side_give_the_same_frames(bert, tmp_path):
    torch.manual_seed(0)
    model = PolarForConversationalSRL.from_backbone(bert, outside_penalty=6.0, **SMALL_HEAD)
    tokenizer = DialogueTokenizer.from_backbone(bert)
    export_onnx(model, tmp_path)
    use_onnx(model, tmp_path, int8=True)
    turns = [{"speaker": index % 2, "words": ["i", "like", "the", "film"]} for index in range(9)]
    requests = [Request(turns[:count], [(5 * count - 2, 5 * count - 1)]) for count in (5, 1, 9, 3, 7)]
    expected = predict_roles(model, tokenizer, requests)
    assert all(prediction.frames[0]["arguments"] for prediction in expected)

    threads, shares = set(), []
    model.predicate_head.register_forward_hook(lambda *unused: threads.add(threading.current_thread()))
    use_onnx(model, tmp_path, int8=True, threads=2)
    assert predict_roles(model, tokenizer, requests, progress=shares.append) == expected
    assert threads and threading.main_thread() not in threads
    assert sum(shares) == pytest.approx(1)


def test_int8_bears_a_very_large_channel(bert, tmp_path, monkeypatch):
    torch.manual_seed(0)
    model = PolarForConversationalSRL.from_backbone(bert, **SMALL_HEAD).requires_grad_(False)
    block = model.base_model.backbone.encoder.layer[0]
    block.attention.output.LayerNorm.weight[0] = 300
    block.intermediate.dense.weight[:, 0] = 0
    block.output.dense.weight *= 3000  # so that what is rounded outweighs the residual
    inputs = torch.randn(2, 9, model.base_model.embedding_size), torch.ones(2, 9, 9, dtype=torch.bool)
    expected = model.base_model.encode(*inputs).last_hidden_state

    def error(folder):
        rounded = copy.deepcopy(model)
        export_onnx(rounded, folder)
        use_onnx(rounded, folder, int8=True)
        return (rounded.base_model.encode(*inputs).last_hidden_state - expected).abs().mean()

    rescaled = error(tmp_path / "rescaled")
    monkeypatch.setattr("modeling_polar.runtime.onnx_export.rescale", lambda encoder: None)
    assert rescaled < error(tmp_path / "plain") / 4


def test_mpc_bert_s_graph_takes_token_types_positions_and_links(bert, tmp_path):
    model = shaken(MpcBertForResponseSelection.from_backbone(bert, gift=True, turn_causal=True))
    layout = layout_of(bert, turn_causal=True)
    turns = layout.turns(WORKED["turns"])
    batch = pad(layout.responses(turns[:5], turns[5:]))
    expected = model(**batch).logits
    export_onnx(model, tmp_path)
    model.use_backend(OnnxBackend(tmp_path, graph_parts(model), int8=False, threads=1))
    model.encoder.backbone.forward = None
    torch.testing.assert_close(model(**batch).logits, expected, atol=1e-4, rtol=0)
