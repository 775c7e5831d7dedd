"""MPC-BERT's measures as a module for `evaluate.load`, which copies this file and needs absolute imports."""

from typing import Any

import datasets
import evaluate

from modeling_polar.metrics.mpc_scores import matching_tally, percentages, response_tally


class Ranking(evaluate.Metric):
    """An example is a conversation: per turn, its candidates' scores and which of them are gold (1 or 0).

    The default config gives P@1 and Acc, for addressees and speakers. The config "response" gives R2@1,
    R10@1 and MRR, for examples of one turn with one gold candidate.
    """

    def _info(self) -> evaluate.MetricInfo:
        table = datasets.List(datasets.List(datasets.Value("float64")))
        features = datasets.Features({"predictions": table, "references": table})
        return evaluate.MetricInfo(description=self.__doc__, citation="Gu et al. (2021)", features=features)

    def _compute(self, predictions: Any, references: Any) -> dict[str, float]:
        tallies = []
        for scores, gold in zip(predictions, references, strict=True):
            turns = [list(zip(*turn, strict=True)) for turn in zip(scores, gold, strict=True)]
            if self.config_name == "response":
                (candidates,) = turns
                tallies.append(
                    response_tally([score for score, _ in sorted(candidates, key=lambda c: -c[1])])
                )
            else:  # a tie counts against the gold candidate
                tallies.append(
                    matching_tally([max(turn, key=lambda c: (c[0], -c[1]))[1] > 0 for turn in turns])
                )
        return percentages(tallies)
