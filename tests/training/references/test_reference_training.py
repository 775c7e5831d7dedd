import pytest
import torch
from samples import ROLES_FILE, SMALL_HEAD, quick_recipe

from modeling_polar import DialogueTokenizer, PolarForConversationalSRL, load_model
from modeling_polar.evaluation.references import restoration_scores
from modeling_polar.training.references.data import reference_examples
from modeling_polar.training.roles import job as roles_job
from modeling_polar.training.trainer import train

EVERYDAY = "references-everyday:validation"
ROW = {
    "turns": [
        {"speaker": "a", "text": "Disk full, the disk broke", "labelled": "nothing", "rewrite": None},
        {"speaker": "b", "text": "I fixed it", "labelled": "pronouns", "rewrite": None},
    ],
    "references": [
        {
            "kind": "pronoun",
            "place": {"turn": 1, "start": 8, "end": 10},
            "phrase": {"turn": 0, "start": 15, "end": 19},
        }
    ],
}


@pytest.fixture(scope="module")
def tagger(bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    PolarForConversationalSRL.from_backbone(bert, **SMALL_HEAD, layer_mix=True).save_pretrained(folder)
    DialogueTokenizer.from_backbone(bert).save_pretrained(folder)
    return folder


def test_every_earlier_occurrence_of_a_phrase_is_right(tagger):
    model, tokenizer = load_model(tagger)
    [example] = reference_examples([ROW], tokenizer, model.config)
    assert example["reference_targets"] == [(11, 0, 2, 3), (11, 0, 6, 7)]
    assert example["known_kinds"] == [0] * 8 + [1] * 4


def test_the_recipe_adds_a_pointer_and_changes_nothing_else(tagger, tmp_path):
    data = [f"data.train={EVERYDAY}", "data.validation=null", f"data.max_rows={{'{EVERYDAY}': 6}}"]
    with pytest.warns(UserWarning, match="pointer"):
        trainer = train(
            quick_recipe("roles-en-pointer.yaml", tagger, tmp_path, *data, "model.pointer_size=8")
        )
    model, before = load_model(tmp_path)[0], load_model(tagger)[0].state_dict()
    assert all(torch.equal(model.state_dict()[name], value) for name, value in before.items())
    batch = trainer.data_collator(trainer.train_dataset)
    cached = model(**batch).loss
    del batch["states"]
    torch.testing.assert_close(model(**batch).loss, cached, rtol=1e-2, atol=0)


def joint_recipe(bert, folder, *more):
    settings = [f"model.{name}={value}" for name, value in SMALL_HEAD.items()]
    settings += [f"data.train={ROLES_FILE}", "data.validation=null", f"data.also={{'{EVERYDAY}': 1}}"]
    return quick_recipe("own-roles.yaml", bert, folder, *settings, *more)


def test_a_batch_of_frames_and_references_has_the_mean_of_their_losses(bert, tmp_path):
    job = roles_job.prepare(joint_recipe(bert, tmp_path, "model.pointer_size=8"))
    frames, references = job.train[0], next(one for one in job.train if one.get("reference_targets"))
    model = job.model.eval()
    alone = [model(**job.collator([example])).loss for example in (frames, references)]
    torch.testing.assert_close(model(**job.collator([frames, references])).loss, sum(alone) / 2)

    alone[1].backward()
    assert model.encoder.backbone.get_input_embeddings().weight.grad.any()
    assert model.tagger.classifier.weight.grad is None


def test_references_beside_frames_need_a_pointer(bert, tmp_path):
    with pytest.raises(ValueError, match=r"set model\.pointer_size"):
        train(joint_recipe(bert, tmp_path))


def test_a_plain_backbone_is_refused(bert, tmp_path):
    with pytest.raises(ValueError, match="trained role model"):
        train(quick_recipe("roles-en-pointer.yaml", bert, tmp_path))


def test_restored_words_are_scored_beside_the_unchanged_text():
    scores = restoration_scores([(ROW, 1)] * 2, ["I fixed it [the disk]", "I fixed it [full]"])
    assert (scores["f1"], scores["recovered"], scores["all_words_f1"]) == (50, 50, 87.5)
    assert scores["unchanged_all_words_f1"] == pytest.approx(600 / 7)
