"""The `pronouns` task: CoDiaBERT's post-training."""

from ..._lazy import lazy_names

__all__, __getattr__ = lazy_names(
    __name__,
    {
        ".job": [
            "PronounCollator",
            "prepare",
            "pronoun_metrics",
            "read_dialogue_rows",
            "rule_accuracies",
            "without_overlap",
        ]
    },
)
