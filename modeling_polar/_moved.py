"""Keeps the import paths of version 0.1 working: importing an old path gives the module at its new one."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_PREFIX = "modeling_polar."
MOVED = {
    "models.antecedents": "models.polar_antecedents",
    "models.batching": "models.text_batching",
    "models.decoding": "models.polar_decoding",
    "models.frame_tagger": "models.polar_frame_tagger",
    "models.gift": "models.mpc_gift",
    "models.hard_kuma": "models.polar_hard_kuma",
    "models.latent_graph": "models.polar_latent_graph",
    "models.mentions": "models.text_mentions",
    "models.role_prediction": "models.polar_prediction",
    "models.role_spans": "models.polar_spans",
    "models.role_windows": "models.polar_windows",
    "models.sentences": "models.polar_sentences",
    "models.words": "models.text_words",
    "starters.loading": "runtime.loading",
    "starters.onnx_export": "runtime.onnx_export",
    "starters.onnx_runtime": "runtime.onnx_backend",
    "starters.rescaling": "runtime.rescaling",
    "training.evaluation": "evaluation.scoring",
    "training.model_card": "hub.model_card",
    "training.mpc_collators": "training.mpc.collators",
    "training.mpc_corpora": "training.mpc.corpora",
    "training.mpc_evaluation": "evaluation.mpc",
    "training.mpc_examples": "training.mpc.examples",
    "training.mpc_objectives": "training.mpc.objectives",
    "training.mpc_pretraining": "training.mpc.pretraining",
    "training.mpc_rules": "evaluation.mpc_rules",
    "training.mpc_setup": "training.mpc.setup",
    "training.mpc_tasks": "training.mpc.finetuning",
    "training.publishing": "hub.publishing",
    "training.reply_data": "training.replies.data",
    "training.reply_evaluation": "evaluation.replies",
    "training.reply_teachers": "training.replies.teachers",
    "training.reply_vectors": "training.replies.vectors",
    "training.role_data": "training.roles.data",
    "training.role_evaluation": "evaluation.roles",
    "training.role_scheme": "training.roles.scheme",
    "training.self_training": "training.roles.self_training",
    "training.sentence_dialogues": "training.roles.sentence_dialogues",
    "training.varied_dialogues": "training.roles.varied_dialogues",
    "views.files": "_files",
}


class MovedModules(MetaPathFinder, Loader):
    """It stands last in `sys.meta_path`, so Python asks it only about paths that have no file."""

    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        moved = fullname.startswith(_PREFIX) and fullname.removeprefix(_PREFIX) in MOVED
        return ModuleSpec(fullname, self) if moved else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_PREFIX + MOVED[module.__name__.removeprefix(_PREFIX)])
