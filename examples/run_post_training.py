"""Post-train CoDiaBERT on unlabelled dialogues with the stock Trainer.

python examples/run_post_training.py --output_dir runs/codiabert --num_train_epochs 3
"""

from dataclasses import dataclass

from transformers import HfArgumentParser, Trainer, TrainingArguments, set_seed

from modeling_polar import CoDiaBertForPreTraining, DialogueTokenizer
from modeling_polar.training import PronounCollator, pronoun_metrics, read_dialogue_rows


@dataclass
class Arguments:
    backbone: str = "intfloat/e5-small-v2"
    train_file: str = "examples/chats/dialogues.jsonl"


def main() -> None:
    args, training = HfArgumentParser((Arguments, TrainingArguments)).parse_args_into_dataclasses()
    training.remove_unused_columns = False
    set_seed(training.seed)

    rows = read_dialogue_rows(args.train_file)
    held_out = max(len(rows) // 10, 1)
    tokenizer = DialogueTokenizer.from_backbone(args.backbone)
    collator = PronounCollator(tokenizer, seed=training.seed)
    trainer = Trainer(
        model=CoDiaBertForPreTraining.from_backbone(args.backbone),
        args=training,
        train_dataset=rows[held_out:],
        eval_dataset=[row | {"fixed": True} for row in rows[:held_out]],
        data_collator=collator,
        callbacks=[collator],  # tells the collator the epoch, so that a resumed run samples alike
        processing_class=tokenizer,
        compute_metrics=pronoun_metrics,
    )
    trainer.train()
    print(trainer.evaluate())
    trainer.save_model()


if __name__ == "__main__":
    main()
