import torch
from samples import CHAT

from modeling_polar import CoDiaBertModel, DialogueTokenizer


def test_turns_that_dialogues_start_with_are_encoded_once_and_give_the_same_states(backbone):
    torch.manual_seed(0)
    model = CoDiaBertModel.from_backbone(backbone, turn_causal=True)
    torch.nn.init.normal_(model.speaker_embeddings.weight)
    first, second, third, _ = CHAT
    same_words = second | {"speaker": first["speaker"]}
    dialogues = [[first], [first, second], [first, second, third], [first, third], [first, same_words]]
    inputs = DialogueTokenizer.from_backbone(backbone)(dialogues, padding=True, return_tensors="pt")
    encoded, real = [], inputs["attention_mask"].bool()
    model.backbone.register_forward_hook(lambda _, __, output: encoded.append(output[0].shape[:2]))

    expected = model(**inputs, output_hidden_states=True).hidden_states
    with torch.inference_mode():
        shared = model(**inputs, output_hidden_states=True).hidden_states
    torch.testing.assert_close(torch.stack(shared)[:, real], torch.stack(expected)[:, real])
    last_turns = inputs["turn_ids"] == inputs["turn_ids"].amax(1, keepdim=True)
    assert encoded == [real.shape, (1, last_turns.sum())]
