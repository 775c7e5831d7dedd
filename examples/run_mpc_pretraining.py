"""Pre-train MPC-BERT on your own chat with the stock Trainer. Replies and name mentions are the labels.

python examples/run_mpc_pretraining.py --chat export.zip --output_dir runs/my-mpc-bert
"""

from dataclasses import dataclass, field

from transformers import HfArgumentParser, Trainer, TrainingArguments, set_seed

from modeling_polar import DialogueTokenizer, MpcBertForPreTraining, read_chat
from modeling_polar.training import (
    LossLogger,
    MpcPreTrainingCollator,
    TurnLayout,
    chat_conversations,
    conversation_examples,
    objective_metrics,
)


@dataclass
class Arguments:
    chat: str = field(metadata={"help": "A chat log or export, in any format that `polar read` knows."})
    backbone: str = field(default="sentence-transformers/all-MiniLM-L6-v2", metadata={"help": "Any encoder."})
    validation_share: float = field(default=0.05, metadata={"help": "The end of the chat to hold out."})


def main(argv: list[str] | None = None) -> None:
    arguments, training = HfArgumentParser((Arguments, TrainingArguments)).parse_args_into_dataclasses(argv)
    training.remove_unused_columns, training.label_names = False, ["labels"]
    set_seed(training.seed)

    tokenizer = DialogueTokenizer.from_backbone(arguments.backbone, layout="mpc")
    model = MpcBertForPreTraining.from_backbone(arguments.backbone)
    layout = TurnLayout(tokenizer, model.config)

    messages = read_chat(arguments.chat)
    cut = len(messages) - round(arguments.validation_share * len(messages))
    train = conversation_examples(chat_conversations(messages[:cut]), layout)
    validation = conversation_examples(chat_conversations(messages[cut:]), layout, fixed=True)
    collator = MpcPreTrainingCollator(layout, train, seed=training.seed)

    trainer = Trainer(
        model=model,
        args=training,
        train_dataset=train,
        eval_dataset=validation or None,
        data_collator=collator,
        processing_class=tokenizer,
        compute_metrics=objective_metrics,
        callbacks=[collator, LossLogger()],  # as a callback, the collator learns the epoch
    )
    trainer.train(resume_from_checkpoint=training.resume_from_checkpoint)
    if validation:
        trainer.save_metrics("eval", trainer.evaluate())
    trainer.save_model()
    if training.push_to_hub:
        trainer.push_to_hub()


if __name__ == "__main__":
    main()
