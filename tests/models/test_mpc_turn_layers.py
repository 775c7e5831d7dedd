"""The encoder that reads each turn alone, and relates the turns in layers of its own."""

import pytest
import torch
from mpc_samples import OTHER, WORKED, layout_of, shaken, tokenizer_of

from modeling_polar import MpcBertForPreTraining, MpcBertForResponseSelection, MpcBertModel
from modeling_polar.models.mpc_inputs import pad
from modeling_polar.models.mpc_prediction import MpcPredictor
from modeling_polar.models.mpc_turn_vectors import TurnVectors

SETTINGS = {"turn_layers": 2, "pooling": "mean", "turn_size": 8, "pair_size": 4}


def test_stored_vectors_and_padding_change_nothing(backbone):
    model, layout = shaken(MpcBertModel.from_backbone(backbone, **SETTINGS)), layout_of(backbone)
    long, short = (layout.utterances(layout.turns(row["turns"])) for row in (WORKED, OTHER))
    both = model(**pad([long, short]))
    assert both.last_hidden_state.shape == (2, len(long["input_ids"]), 32)
    torch.testing.assert_close(both.turn_embeddings[1, :3], model(**pad([short])).turn_embeddings[0])
    stored = TurnVectors(model)(pad([long, short]))
    model.backbone.forward = None
    torch.testing.assert_close(model(**stored).turn_embeddings, both.turn_embeddings)


def test_a_turn_s_vector_is_the_sentence_encoder_s(bert):
    model, layout = MpcBertModel.from_backbone(bert, **SETTINGS), layout_of(bert)
    turns = layout.turns(WORKED["turns"])
    vectors = TurnVectors(model)(pad([layout.pair(turns[:2], turns[2:4])]))["turn_vectors"]
    states = model.backbone(torch.tensor([[layout.cls, *turns[1].tokens, layout.sep]]))[0][0]
    torch.testing.assert_close(vectors[0, 1], torch.nn.functional.normalize(states.mean(0), dim=0))


def test_candidates_that_share_a_context_do_not_see_each_other(bert):
    model = shaken(MpcBertForResponseSelection.from_backbone(bert, turn_causal=True, **SETTINGS))
    score, texts = MpcPredictor(model, tokenizer_of(bert)).score_responses, ["the disk", "", "no thanks"]
    alone = [score([WORKED["turns"]], [[text]])[0][0] for text in texts]
    assert len(set(alone)) == 3
    assert score([WORKED["turns"]], [texts])[0] == pytest.approx(alone, abs=1e-4)


def test_what_cannot_work_is_refused(bert):
    with pytest.raises(ValueError, match="leave msur out"):
        MpcBertForPreTraining.from_backbone(bert, **SETTINGS)
    with pytest.raises(ValueError, match="does not go with GIFT"):
        MpcBertModel.from_backbone(bert, gift=True, **SETTINGS)
    with pytest.raises(ValueError, match="`input_ids` only"):
        MpcBertModel.from_backbone(bert, **SETTINGS)(inputs_embeds=torch.zeros(1, 3, 32))
