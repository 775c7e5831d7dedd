"""Speed against the papers' designs in plain transformers, as ratios within one run on real data.

    POLAR_DATA=... python benchmarks/speed.py --json

Both sides run on the same threads, take turns, and count their median pass after a warm-up. The baselines
are charged only for their encoder, on inputs that are tokenized beforehand and batched by length. Our side
is charged for everything, from words or text to the decoded result.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from irc_messages import irc_logs
from transformers import AutoModel

from datasets_scripts.role_rows import turn_starts
from modeling_polar import DialogueTokenizer, MpcBertForResponseSelection, Stream, load_model
from modeling_polar.analysis.shared import DEFAULT_REPLIES, shared_replies
from modeling_polar.models.mpc_prediction import MpcPredictor
from modeling_polar.models.polar_prediction import Request, predict_roles
from modeling_polar.training.corpora import corpus_rows

BERT_BASE = "google-bert/bert-base-uncased"
MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"
WINDOW, PAPER_TOKENS, CANDIDATES = 7, 230, 10


class Benchmark:
    def __init__(self, device: str, repeats: int, scale: int) -> None:
        self.device, self.repeats, self.scale = device, repeats, scale
        self.int8 = device == "cpu"
        self.log = irc_logs("test")[0]

    def seconds(self, work: Callable[[], Any]) -> float:
        start = time.perf_counter()
        with torch.no_grad(), torch.autocast(torch.device(self.device).type, torch.bfloat16, not self.int8):
            work()
        if not self.int8:
            torch.accelerator.synchronize()
        return time.perf_counter() - start

    def medians(self, *works: Callable[[], Any]) -> list[float]:
        passes = [[self.seconds(work) for work in works] for _ in range(1 + self.repeats)]
        return [statistics.median(times) for times in zip(*passes[1:], strict=True)]

    def plain(
        self,
        backbone: str,
        dialogues: Sequence[Any],
        size: int | None = None,
        layers: int | None = None,
        **options: Any,
    ) -> list[Callable[[], Any]]:
        """One pass of the plain backbone for each batch of dialogues of similar length."""
        size = size or (8 if self.device == "cpu" else 64)
        model, tokenizer = (
            AutoModel.from_pretrained(backbone, **({"num_hidden_layers": layers} if layers else {})).to(
                self.device
            ),
            DialogueTokenizer.from_backbone(backbone),
        )
        rows = sorted(
            (tokenizer.encode_dialogue(turns, **options)["input_ids"] for turns in dialogues), key=len
        )
        batches = (
            tokenizer.pad({"input_ids": rows[i : i + size]}, return_tensors="pt")
            for i in range(0, len(rows), size)
        )
        return [partial(model, **batch.to(self.device)) for batch in batches]

    def roles(self) -> dict[str, Any]:
        rows = corpus_rows("duconv-small:test")[: 5 * self.scale]
        requests = [Request(row["turns"], [(f["start"], f["end"]) for f in row["frames"]]) for row in rows]
        prefixes = [
            row["turns"][: sum(start < frame["start"] for start in turn_starts(row["turns"]))]
            for row in rows
            for frame in row["frames"]
        ]
        models = {"roles_torch": load_model("roles-zh", device=self.device)}
        if self.int8:
            models["roles_int8"] = load_model("roles-zh", int8=True)
        passes = self.plain(models["roles_torch"][0].config.backbone_name, prefixes)
        baseline, *ours = self.medians(
            partial(run_all, passes), *(partial(predict_roles, *m, requests) for m in models.values())
        )
        count = len(prefixes)
        return {
            key: rates(count / own, count / baseline, "frames/s")
            for key, own in zip(models, ours, strict=True)
        }

    def replies(self) -> dict[str, Any]:
        new_stream = partial(Stream, only="replies", device=self.device, int8=self.int8)
        log = self.log[: 1000 * self.scale]
        windows = [
            log[end - WINDOW : end] for end in np.linspace(WINDOW, len(log), 32 * self.scale, dtype=int)
        ]
        options = {"layout": "mpc", "max_length": PAPER_TOKENS}
        passes = self.plain(BERT_BASE, windows, **options)
        baseline, ours = self.medians(partial(run_all, passes), lambda: list(new_stream().extend(log)))

        # The design alone: both sides have the starter's own backbone, cut to its depth, and no int8.
        config = shared_replies(DEFAULT_REPLIES, self.device, False).settings
        depth = config["backbone_config"]["num_hidden_layers"]
        alike = self.plain(config["backbone_name"], windows, layers=depth, **options)
        baseline_alike, ours_alike = self.medians(
            partial(run_all, alike), lambda: list(new_stream(int8=False).extend(log))
        )

        def latency(works: Sequence[Callable[[], Any]], warm_up: int) -> float:
            return 1000 * float(np.percentile([self.seconds(work) for work in works][warm_up:], 95))

        def pushes() -> list[Callable[[], Any]]:
            stream = new_stream()
            return [partial(stream.push, message) for message in log[: 350 * self.scale]]

        singles = self.plain(BERT_BASE, windows, 1, **options)
        turns = [(latency(singles, 2), latency(pushes(), 50)) for _ in range(self.repeats)]
        slow, quick = map(statistics.median, zip(*turns, strict=True))
        return {
            "replies_batch": rates(len(log) / ours, len(windows) / baseline, "messages/s"),
            "replies_same_model": rates(len(log) / ours_alike, len(windows) / baseline_alike, "messages/s"),
            "replies_stream": {
                "ratio": slow / quick,
                "ours": quick,
                "baseline": slow,
                "unit": "ms, 95th percentile",
            },
        }

    def selection(self) -> dict[str, Any]:
        """Speed does not depend on the weights, so the model is untrained."""
        model = MpcBertForResponseSelection.from_backbone(MINI_LM, turn_causal=True).to(self.device)
        predictor = MpcPredictor(model, DialogueTokenizer.from_backbone(MINI_LM, layout="mpc"))
        starts = range(0, 10 * self.scale * WINDOW, WINDOW)
        windows = [[turn | {"reply_to": -1} for turn in self.log[start : start + WINDOW]] for start in starts]
        texts = [[message["text"] for message in self.log[-start - 1 :: -1][:CANDIDATES]] for start in starts]
        full = [
            [*window[:-1], window[-1] | {"text": text}]
            for window, own in zip(windows, texts, strict=True)
            for text in own
        ]
        passes = self.plain(
            MINI_LM, full, CANDIDATES if self.device == "cpu" else None, layout="mpc", max_length=PAPER_TOKENS
        )
        baseline, ours = self.medians(
            partial(run_all, passes), partial(predictor.score_responses, windows, texts)
        )
        return {"selection_shared": rates(len(windows) / ours, len(windows) / baseline, "contexts/s")}


def run_all(passes: Sequence[Callable[[], Any]]) -> None:
    for one in passes:
        one()


def rates(ours: float, baseline: float, unit: str) -> dict[str, Any]:
    return {"ratio": ours / baseline, "ours": ours, "baseline": baseline, "unit": unit}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument(
        "--device", default="cpu", help="on a GPU both sides run in bf16, and nothing in int8"
    )
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", type=int, default=1, help="multiplies the amount of data")
    args = parser.parse_args()

    benchmark = Benchmark(args.device, args.repeats, args.scale)
    results = benchmark.roles() | benchmark.replies() | benchmark.selection()
    if args.json:
        print(json.dumps(results))
        return
    for key, row in results.items():
        print(
            f"{key:<20}{row['ratio']:6.1f}x   {row['ours']:.1f} against {row['baseline']:.1f} {row['unit']}"
        )


if __name__ == "__main__":
    main()
