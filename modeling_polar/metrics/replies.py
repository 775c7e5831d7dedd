"""The reply measures as a module for `evaluate.load`, which copies this file and needs absolute imports."""

from typing import Any

import datasets
import evaluate

from modeling_polar.metrics.reply_scores import link_scores


class Replies(evaluate.Metric):
    """Link F1, VI, one-to-one and exact-thread F1. Per log: each message's parent, and its gold parents."""

    def _info(self) -> evaluate.MetricInfo:
        indices = datasets.List(datasets.Value("int32"))
        features = datasets.Features({"predictions": indices, "references": datasets.List(indices)})
        return evaluate.MetricInfo(
            description=self.__doc__, citation="Kummerfeld et al. (2019)", features=features
        )

    def _compute(self, predictions: Any, references: Any) -> dict[str, Any]:
        return link_scores(list(predictions), list(references))
