"""Fine-tune POLar on your own dialogues and roles with the stock Trainer.

python examples/run_roles.py --output_dir runs/roles --num_train_epochs 30 --learning_rate 3e-4
"""

from dataclasses import dataclass

from transformers import HfArgumentParser, Trainer, TrainingArguments, set_seed

from modeling_polar import DialogueTokenizer, PolarForConversationalSRL
from modeling_polar.training import RoleCollator, read_role_rows, role_examples, role_metrics


@dataclass
class Arguments:
    backbone: str = "intfloat/e5-small-v2"
    train_file: str = "examples/chats/roles.jsonl"
    validation_file: str = "examples/chats/roles.jsonl"
    roles: str = "WHO,ITEM,PLACE"


def main() -> None:
    args, training = HfArgumentParser((Arguments, TrainingArguments)).parse_args_into_dataclasses()
    set_seed(training.seed)

    roles = args.roles.split(",")
    tokenizer = DialogueTokenizer.from_backbone(args.backbone)
    model = PolarForConversationalSRL.from_backbone(args.backbone, roles=roles)
    train, validation = (
        role_examples(read_role_rows(file, roles=roles), tokenizer, model.config)
        for file in (args.train_file, args.validation_file)
    )
    trainer = Trainer(
        model=model,
        args=training,
        train_dataset=train,
        eval_dataset=validation,
        data_collator=RoleCollator(tokenizer),
        processing_class=tokenizer,
        compute_metrics=role_metrics,
    )
    trainer.train()
    print(trainer.evaluate())
    trainer.save_model()


if __name__ == "__main__":
    main()
