import copy

import pytest
import torch
from samples import ROLES_FILE, SMALL_HEAD

from modeling_polar import DialogueTokenizer, PolarForConversationalSRL, load_model
from modeling_polar.starters.onnx_encoder import FULL, INT8, export_onnx, use_onnx
from modeling_polar.training import RoleCollator, publishing, read_role_rows, role_examples


def test_the_exported_encoder_agrees_with_torch(backbone, tmp_path):
    torch.manual_seed(0)
    model = PolarForConversationalSRL.from_backbone(backbone, layer_mix=True, **SMALL_HEAD)
    tokenizer = DialogueTokenizer.from_backbone(backbone)
    model.save_pretrained(tmp_path / "run"), tokenizer.save_pretrained(tmp_path / "run")
    publishing.export(str(tmp_path / "run"), tmp_path / "out", onnx=True)

    batch = RoleCollator(tokenizer)(role_examples(read_role_rows(ROLES_FILE), tokenizer, model.config))
    expected = model(**batch, output_logits=True).logits
    use_onnx(model, tmp_path / "out" / FULL)
    torch.testing.assert_close(model(**batch, output_logits=True).logits, expected, atol=1e-3, rtol=0)
    error = load_model(tmp_path / "out", int8=True)[0](**batch, output_logits=True).logits - expected
    assert 1e-5 < error.abs().mean() < 0.02
    with pytest.raises(ValueError, match="not an empty folder"):
        publishing.export(str(tmp_path / "run"), tmp_path / "out")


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
        use_onnx(rounded, folder / INT8)
        return (rounded.base_model.encode(*inputs).last_hidden_state - expected).abs().mean()

    rescaled = error(tmp_path / "rescaled")
    monkeypatch.setattr("modeling_polar.starters.onnx_encoder.rescale", lambda encoder: None)
    assert rescaled < error(tmp_path / "plain") / 4
