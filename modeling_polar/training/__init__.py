"""Recipes, collators and Trainer set-up. The names here are what a training script of your own needs."""

from .._lazy import lazy_names

__all__, __getattr__ = lazy_names(
    __name__,
    {
        ".adapters": ["lora_config"],
        ".classification": [
            "ClassificationCollator",
            "classification_examples",
            "classification_metrics",
            "read_labelled_chats",
        ],
        ".mpc.collators": ["MpcMatchingCollator", "MpcPreTrainingCollator", "MpcResponseCollator"],
        ".mpc.corpora": ["chat_conversations"],
        ".mpc.examples": ["conversation_examples"],
        ".mpc.pretraining": ["LossLogger"],
        ".pronouns": ["PronounCollator", "pronoun_metrics", "read_dialogue_rows"],
        ".roles.data": ["RoleCollator", "read_role_rows", "role_examples"],
        "..metrics.mpc_scores": ["matching_metrics", "objective_metrics", "response_metrics"],
        "..models.mpc_inputs": ["TurnLayout"],
        "..metrics.role_scores": ["role_metrics"],
    },
)
