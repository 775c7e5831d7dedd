"""Rewrites an encoder so that it computes the same values, but loses less when they are rounded to int8.

ONNX Runtime rounds a layer's whole input on one scale, which a few very large channels and tokens would set.
"""

import torch
from torch import Tensor, nn

from ..models.modeling_dialogue import DialogueEncoder

_SAMPLE_SHAPE = (4, 48)


class _EvenChannels(nn.Module):
    """Moves half of each input channel's size into the weights, as in SmoothQuant (Xiao et al., 2023)."""

    def __init__(self, linear: nn.Linear, sizes: Tensor) -> None:
        super().__init__()
        self.linear, self.factors = linear, sizes.clamp(min=1e-2).rsqrt()
        linear.weight.div_(self.factors)

    def forward(self, states: Tensor) -> Tensor:
        return self.linear(states * self.factors)


class _EvenTokens(nn.Module):
    """Gives every token the same size on the way in, and its own again on the way out."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, states: Tensor) -> Tensor:
        # An activation's large values are positive, and GELU's negative ones stay above -0.2.
        sizes = states.amax(-1, keepdim=True).clamp(min=0.2)
        output = nn.functional.linear(states * sizes.reciprocal(), self.linear.weight) * sizes
        return output if self.linear.bias is None else output + self.linear.bias


@torch.no_grad()
def rescale(encoder: DialogueEncoder) -> None:
    """Change `encoder` in place. The large channels are the same for any text, so random tokens find them."""
    backbone, sizes = encoder.backbone, {}

    def measure(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        sizes[layer] = inputs[0].flatten(0, -2).abs().amax(0)

    layers = {name: layer for name, layer in backbone.named_modules() if isinstance(layer, nn.Linear)}
    hooks = [layer.register_forward_pre_hook(measure) for layer in layers.values()]
    table = backbone.get_input_embeddings().weight
    tokens = torch.randint(len(table), _SAMPLE_SHAPE, generator=torch.Generator().manual_seed(0))
    encoder.encode(table[tokens], torch.ones(*_SAMPLE_SHAPE, _SAMPLE_SHAPE[1], dtype=torch.bool))
    for hook in hooks:
        hook.remove()

    for name, layer in layers.items():
        if layer.in_features > layer.out_features:  # the second half of a feed-forward block
            backbone.set_submodule(name, _EvenTokens(layer))
        elif layer in sizes:
            backbone.set_submodule(name, _EvenChannels(layer, sizes[layer]))
