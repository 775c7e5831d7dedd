"""The converter, on variables under the authors' names and against their heads written out in their terms."""

import numpy as np
import pytest
import torch
import transformers as hf
from mpc_samples import OTHER, WORKED, layout_of, pretraining_batches
from torch.nn import functional

from modeling_polar.hub.mpc_conversion import convert

TRANSFORMED = ["addressee_recognize", "speaker_restore", "pointer_consistency_distinct"]
TOKEN_HEADS = ["shared_utterance_restore", "predictions"]


def tensorflow_variables(config):
    size, inner = config.hidden_size, config.intermediate_size
    tables = {"word": config.vocab_size, "position": config.max_position_embeddings, "token_type": 2}
    shapes = {f"bert/embeddings/{name}_embeddings": (rows, size) for name, rows in tables.items()}
    shapes["bert/embeddings/speaker_embedding"] = (16, size)
    dense, norms = {"bert/pooler/dense": (size, size)}, ["bert/embeddings"]
    for layer in (f"bert/encoder/layer_{n}" for n in range(config.num_hidden_layers)):
        dense |= {
            f"{layer}/attention/{name}": (size, size)
            for name in ("self/query", "self/key", "self/value", "output/dense")
        }
        dense |= {f"{layer}/intermediate/dense": (size, inner), f"{layer}/output/dense": (inner, size)}
        norms += [f"{layer}/attention/output", f"{layer}/output"]
    for head in TRANSFORMED + TOKEN_HEADS:
        dense[f"cls/{head}/transform/dense"] = (size, size)
        norms.append(f"cls/{head}/transform")
    shapes |= {f"cls/{head}/output_weights": (size, size) for head in TRANSFORMED}
    shapes |= {f"cls/{head}/output_bias": (config.vocab_size,) for head in TOKEN_HEADS}
    shapes |= {f"cls/{TRANSFORMED[2]}/W_aggre": (2 * size, size), f"cls/{TRANSFORMED[2]}/b_aggre": (size,)}
    for head in ("shared_node_detect", "seq_relationship"):
        shapes |= {f"cls/{head}/output_weights": (2, size), f"cls/{head}/output_bias": (2,)}
    for name, shape in dense.items():
        shapes |= {f"{name}/kernel": shape, f"{name}/bias": shape[1:]}
    shapes |= {f"{name}/LayerNorm/{part}": (size,) for name in norms for part in ("gamma", "beta")}
    generator = np.random.default_rng(0)
    return {
        name: generator.normal(name.endswith("gamma"), 0.1, shape).astype("float32")
        for name, shape in shapes.items()
    }


def test_converted_heads_compute_what_the_variables_did(bert):
    config = hf.AutoConfig.from_pretrained(bert)
    arrays = tensorflow_variables(config)
    model, unused = convert(arrays | {"global_step": np.zeros(()), "extra": np.zeros(1)}, config)
    assert unused == ["extra"] and model.config.max_speakers == 15
    query = model.encoder.backbone.encoder.layer[1].attention.self.query.weight
    assert np.array_equal(
        query.detach().numpy().T, arrays["bert/encoder/layer_1/attention/self/query/kernel"]
    )

    def variable(head, name):
        return torch.tensor(arrays[f"cls/{head}/{name}"])

    def transformed(head):
        kernel, bias, gamma, beta = (
            variable(head, f"transform/{name}")
            for name in ("dense/kernel", "dense/bias", "LayerNorm/gamma", "LayerNorm/beta")
        )
        return functional.layer_norm(functional.gelu(turns @ kernel + bias), (32,), gamma, beta, 1e-12)

    turns, everywhere = torch.randn(4, 32), torch.ones(1, 4, 4, dtype=torch.bool)
    for head, ours in zip(TRANSFORMED, (model.reply_head, model.speaker_head), strict=False):
        expected = transformed(head) @ variable(head, "output_weights") @ transformed(head).T
        torch.testing.assert_close(ours(turns[None], everywhere)[0], expected)
    head, pointers = TRANSFORMED[2], torch.tensor([[1, 0], [3, 2], [2, 1]])
    reply, parent = transformed(head)[pointers].unbind(1)
    p = (
        torch.cat([reply * parent, reply - parent], 1) @ variable(head, "W_aggre") + variable(head, "b_aggre")
    ).relu()
    expected = (p[0] @ variable(head, "output_weights") @ p[1:].T).sigmoid()
    torch.testing.assert_close(model.pointer_head(turns[None], pointers[None, None])[0, 0], expected)
    assert torch.equal(model.shared_node_head.weight, variable("shared_node_detect", "output_weights"))
    assert model(**pretraining_batches(layout_of(bert), [WORKED, OTHER])(0)).loss.isfinite()


def test_a_checkpoint_that_does_not_fit_is_refused(bert):
    config = hf.AutoConfig.from_pretrained(bert)
    arrays = tensorflow_variables(config)
    with pytest.raises(ValueError, match="bert/pooler/dense/bias has shape"):
        convert(arrays | {"bert/pooler/dense/bias": np.zeros(3)}, config)
    del arrays["cls/speaker_restore/output_weights"]
    with pytest.raises(ValueError, match="no variable cls/speaker_restore/output_weights"):
        convert(arrays, config)
