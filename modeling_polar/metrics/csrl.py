"""The role measures as a module for `evaluate.load`, which copies this file and so needs absolute imports."""

from typing import Any

import datasets
import evaluate

from datasets_scripts.role_rows import ROLE_FEATURES
from modeling_polar.metrics.role_scores import csrl_scores


class Csrl(evaluate.Metric):
    """All, cross-turn, intra-turn and exact-span F1. Both sides are rows of the role builders."""

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features({"predictions": ROLE_FEATURES, "references": ROLE_FEATURES})
        return evaluate.MetricInfo(description=self.__doc__, citation="Xu et al. (2021)", features=features)

    def _compute(self, predictions: Any, references: Any) -> dict[str, Any]:
        return csrl_scores(list(predictions), list(references))
