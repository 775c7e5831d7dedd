import json
import random
import runpy

import pytest
import torch
from samples import CHAT, CSRL, DIALOGUES_FILE, ROLES_FILE, ROOT, SMALL_HEAD, quick_recipe
from transformers import AutoModel, pipeline

from modeling_polar import DialogueTokenizer, PolarForConversationalSRL, load_model
from modeling_polar.evaluation.scoring import alpha_history, evaluate
from modeling_polar.training import PronounCollator, read_dialogue_rows, read_role_rows
from modeling_polar.training.pronouns.job import rule_accuracies, without_overlap
from modeling_polar.training.roles.sentence_dialogues import sentence_dialogues
from modeling_polar.training.trainer import train

ABLATION = runpy.run_path(str(ROOT / "benchmarks" / "polar_ablation.py"))
OWN_DATA = [f"data.train={ROLES_FILE}", f"data.validation={ROLES_FILE}", "model.roles=from-data"]
SMALL = [*OWN_DATA, *(f"model.{name}={value}" for name, value in SMALL_HEAD.items())]


@pytest.fixture(scope="module")
def codiabert(bert, tmp_path_factory):
    output = tmp_path_factory.mktemp("codiabert")
    data = [f"data.train={DIALOGUES_FILE}", "data.exclude=[]", "data.held_out=0.5", "data.hide=0.9"]
    train(quick_recipe("polar/paper-pronouns.yaml", bert, output, *data))
    return output


@pytest.mark.parametrize("name", [*ABLATION["VARIANTS"], *ABLATION["ENCODINGS"]])
def test_each_variant_trains_saves_reloads_and_predicts(name, bert, codiabert, tmp_path):
    settings = [
        f"backbone={bert}" if s == ABLATION["BERT"] else s
        for s in (ABLATION["VARIANTS"] | ABLATION["ENCODINGS"])[name]
    ]
    recipe = quick_recipe(
        "polar/small.yaml", codiabert, tmp_path, *SMALL, *settings, "model.outside_penalty=8"
    )
    trainer = train(recipe)
    pipe = pipeline("conversational-srl", str(tmp_path))
    assert all(
        getattr(pipe.model.config, key) == value for key, value in recipe.model.items() if key != "roles"
    )
    assert pipe(CHAT, threshold=0, all_predicates=True)[1]["frames"]
    batch = trainer.data_collator(trainer.train_dataset)
    expected = trainer.model.eval()(**batch, output_logits=True).logits
    torch.testing.assert_close(pipe.model(**batch, output_logits=True).logits, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    "way", [[], ["adapter=null", "backbone_learning_rate=1e-3"]], ids=["adapter", "full"]
)
def test_adapters_and_full_fine_tuning_on_each_family(backbone, way, tmp_path):
    trainer = train(
        quick_recipe("own-roles.yaml", backbone, tmp_path, *SMALL, *way, "training.warmup_steps=0")
    )
    model, _ = load_model(tmp_path if way else tmp_path / "adapter")
    batch = trainer.data_collator(trainer.train_dataset)
    torch.testing.assert_close(model(**batch).loss, trainer.model.eval()(**batch).loss, atol=1e-3, rtol=0)
    assert model.encoder.speaker_embeddings.weight.any()
    before = AutoModel.from_pretrained(backbone).state_dict()
    assert any(
        not torch.equal(value, before[name]) for name, value in model.encoder.backbone.state_dict().items()
    )


def test_the_papers_recipe_runs_from_a_post_trained_encoder(codiabert, tmp_path, monkeypatch):
    (tmp_path / "csrl").mkdir()
    for split in ("train", "dev"):
        (tmp_path / "csrl" / f"duconv.{split}.data").write_text(CSRL, "utf-8")
    monkeypatch.setenv("POLAR_DATA", str(tmp_path))
    model = train(
        quick_recipe("polar/paper.yaml", codiabert, tmp_path / "run", "training.logging_steps=1")
    ).model
    assert model.tagger.context is None and model.tagger.graph.layers[0].linear.out_features == 350
    assert [step for step, _ in alpha_history(tmp_path / "run")][:2] == [1, 2]


def test_post_training_carries_into_polar_and_reports_its_rule(codiabert):
    table = load_model(codiabert)[0].encoder.speaker_embeddings.weight
    assert table.any()
    assert torch.equal(
        PolarForConversationalSRL.from_backbone(codiabert).encoder.speaker_embeddings.weight, table
    )
    assert "best simple rule" in (codiabert / "README.md").read_text()


@pytest.mark.parametrize(("first", "second"), [("i", "you"), ("我", "你")])
def test_pronoun_labels_and_that_the_speaker_does_not_leak(bert, first, second):
    collator = PronounCollator(DialogueTokenizer.from_backbone(bert), hide=1, drop=0)
    turns = [{"speaker": "A", "words": ["hello"]}, {"speaker": "B", "words": [first, "like", second]}]
    batch = collator([{"id": 0, "turns": turns}, {"id": 1, "turns": [turns[0], turns[1] | {"speaker": "A"}]}])
    assert batch.pop("labels")[:, 6:9].tolist() == [[1, -100, 0], [0, -100, 1]]
    assert all(torch.equal(*rows) for rows in batch.values())


def test_alternation_does_not_solve_pronoun_prediction(bert):
    rng = random.Random(0)
    turns = [
        [{"speaker": n % 2, "words": ["i", "see", "."] * rng.choice([1, 2])} for n in range(8)]
        for _ in range(100)
    ]
    rows = [{"id": index, "turns": dialogue} for index, dialogue in enumerate(turns)]
    assert max(rule_accuracies(PronounCollator(DialogueTokenizer.from_backbone(bert)), rows).values()) < 62


def test_dialogues_of_a_test_set_are_left_out():
    rows = read_dialogue_rows(DIALOGUES_FILE)
    assert without_overlap(rows, [{"turns": rows[1]["turns"][1:3]}]) == [rows[0], *rows[2:]]


def test_arguments_beyond_the_limit_are_reported_and_missed(bert, tmp_path, capsys):
    turns = [{"speaker": str(index % 2), "words": ["yes"] * 4} for index in range(8)]
    frame = {
        "predicate": {"turn": 7, "start": 0, "end": 1},
        "arguments": [{"role": "X", "turn": 0, "start": 0, "end": 1}],
    }
    (data := tmp_path / "far.jsonl").write_text(json.dumps({"turns": turns, "frames": [frame]}))
    settings = [f"data.train={data}", f"data.validation={data}", "model.max_tokens=20"]
    trainer = train(quick_recipe("own-roles.yaml", bert, tmp_path / "run", *SMALL, *settings))
    assert "1 gold arguments of the training data" in capsys.readouterr().err
    labels = trainer.predict(trainer.eval_dataset).label_ids
    assert (labels[:, :, 0] >= 0).sum() == 1
    scores, _ = evaluate("csrl", str(data), str(tmp_path / "run"))
    assert (scores["unreachable_arguments"], scores["recall"]) == (1, 0)
    assert scores["breakdown"]["turns_crossed"]["4+"]["gold"] == 1


def test_sentences_become_dialogues_with_unspoken_participants():
    def row(number, text, tags, sense, verb, arguments):
        spans = [{"role": role, "start": start + 2, "end": end + 2} for role, start, end in arguments]
        frames = [{"start": verb + 2, "end": verb + 3, "sense": sense, "arguments": spans}]
        return {
            "id": f"doc#{number}",
            "turns": [{"words": text.split(), "pos": tags.split()}],
            "frames": frames,
        }

    rows = [
        row(0, "I bought a lamp", "PRP VBD DT NN", "buy.01", 1, [("ARG0", 0, 1), ("ARG1", 2, 4)]),
        row(1, "Sell it", "VB PRP", "sell.01", 0, [("ARG1", 1, 2)]),
        row(2, "We sell tea", "PRP VBP NN", "sell.01", 1, [("ARG0", 0, 1), ("ARG1", 2, 3)]),
    ]
    seen = set()
    for dialogue in sentence_dialogues(rows, 100, seed=0):
        nodes = ["<>", *(word for turn in dialogue["turns"] for word in ["<>", *turn["words"]])]
        for frame in dialogue["frames"]:
            seen |= {
                (nodes[frame["head"]], a["role"], " ".join(nodes[a["start"] : a["end"]]))
                for a in frame["arguments"]
            }
    assert {item[1:] for item in seen if item[0] == "Sell"} == {("ARG0", "<>"), ("ARG1", "it")}
    assert {item[2] for item in seen if item[:2] == ("bought", "ARG0")} == {"I", "<>"}


@pytest.mark.parametrize("way", [[], ["adapter=null"]], ids=["adapter", "full"])
def test_self_training_goes_on_with_new_dialogues_only(bert, tmp_path, way):
    known = [" ".join(turn["words"]) for turn in read_role_rows(ROLES_FILE)[0]["turns"]]
    new = [known[0], known[0]]
    raw = tmp_path / "raw.jsonl"
    raw.write_text("".join(json.dumps({"conversation": texts}) + "\n" for texts in (known, new)))
    data = [f"data.unlabelled={raw}", "data.exclude=[]", "data.varied_dialogues=2"]
    model = ["model.dropout=0", "model.context_size=32", *way]
    training = ["max_steps=120", "learning_rate=1e-2", "save_strategy=steps", "save_steps=120"]
    settings = [*SMALL, *data, *model, *(f"training.{setting}" for setting in training)]
    recipe = quick_recipe("roles-zh.yaml", bert, tmp_path / "run", *settings)
    train(recipe)
    card = (tmp_path / "run" / "README.md").read_text()
    assert "on 1 model-labelled dialogues. Of 2, 1 overlap labelled data" in card

    def weights(folder):
        return load_model(tmp_path / "run" / folder)[0].tagger.classifier.weight

    final = weights("")
    assert torch.equal(final, weights("_second-round/checkpoint-120"))
    assert not torch.equal(final, weights("checkpoint-120"))
    train(recipe)
    assert torch.equal(final, weights(""))
