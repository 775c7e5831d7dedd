"""Classify the dialogue acts of the AMI meetings with the stock Trainer.

python examples/run_dialogue_acts.py --output_dir runs/acts --num_train_epochs 1 --learning_rate 1e-4
"""

from dataclasses import dataclass

from transformers import HfArgumentParser, Trainer, TrainingArguments, set_seed

from modeling_polar import DialogueTokenizer, MpcBertForTurnClassification
from modeling_polar.training import (
    ClassificationCollator,
    classification_examples,
    classification_metrics,
    read_labelled_chats,
)


@dataclass
class Arguments:
    backbone: str = "sentence-transformers/all-MiniLM-L6-v2"
    train_data: str = "ami:train"
    validation_data: str = "ami:validation"
    turns: int = 7


def main() -> None:
    args, training = HfArgumentParser((Arguments, TrainingArguments)).parse_args_into_dataclasses()
    set_seed(training.seed)

    meetings = [read_labelled_chats(name) for name in (args.train_data, args.validation_data)]
    acts = sorted({turn["label"] for chat in meetings[0] for turn in chat["messages"] if turn.get("label")})
    tokenizer = DialogueTokenizer.from_backbone(args.backbone, layout="mpc")
    model = MpcBertForTurnClassification.from_backbone(
        args.backbone, id2label=dict(enumerate(acts)), pooling="mean"
    )
    train, validation = (
        classification_examples(chats, tokenizer, model.config, args.turns) for chats in meetings
    )
    trainer = Trainer(
        model=model,
        args=training,
        train_dataset=train,
        eval_dataset=validation,
        data_collator=ClassificationCollator(tokenizer),
        processing_class=tokenizer,
        compute_metrics=classification_metrics,
    )
    trainer.train()
    print(trainer.evaluate())
    trainer.save_model()


if __name__ == "__main__":
    main()
