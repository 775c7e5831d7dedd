"""Draw the pruned latent graph that POLar builds for one predicate.

python examples/draw_graph.py graph.png
"""

import argparse

import torch
from matplotlib import colormaps
from matplotlib.figure import Figure

from modeling_polar import load_model

TURNS = [
    {"speaker": "ana", "words": ["I", "bought", "a", "new", "laptop", "yesterday", "."]},
    {"speaker": "bo", "words": ["Do", "you", "like", "it", "?"]},
]
NODES = ["(listener)", *(node for turn in TURNS for node in [f"({turn['speaker']})", *turn["words"]])]
PREDICATE = NODES.index("like")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image")
    parser.add_argument("--model", default="roles-en")
    args = parser.parse_args()

    model, tokenizer = load_model(args.model)
    with torch.no_grad():
        predicates = torch.tensor([[[PREDICATE, PREDICATE + 1]]])
        output = model(**tokenizer(TURNS, return_tensors="pt"), predicates=predicates, output_graph=True)
    graph = output.graph[0, 0]
    weights = graph.masked_fill(graph == 0, torch.nan).numpy()

    figure = Figure(figsize=(6, 5.2), layout="constrained")
    axes = figure.add_subplot(title=f'The graph for "like" (alpha {model.alpha:.2f}); white is exactly zero')
    colours = colormaps["viridis_r"].with_extremes(bad="white")
    figure.colorbar(axes.imshow(weights, cmap=colours), label="edge weight")
    axes.set_xticks(range(len(NODES)), NODES, rotation=90)
    axes.set_yticks(range(len(NODES)), NODES)
    axes.set(xlabel="reads from", ylabel="node")
    figure.savefig(args.image, dpi=100)


if __name__ == "__main__":
    main()
