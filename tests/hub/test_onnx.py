import pytest
import torch
from samples import ROLES_FILE, SMALL_HEAD

from modeling_polar import DialogueTokenizer, PolarForConversationalSRL, load_model
from modeling_polar.starters.onnx_encoder import FULL, use_onnx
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
