"""Fine-tune POLar in a plain Accelerate loop.

accelerate launch examples/run_roles_no_trainer.py --output_dir runs/roles
"""

import argparse

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import set_seed
from torch.utils.data import DataLoader

from modeling_polar import DialogueTokenizer, PolarForConversationalSRL
from modeling_polar.training import RoleCollator, read_role_rows, role_examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backbone", default="intfloat/e5-small-v2")
    parser.add_argument("--train_file", default="examples/chats/roles.jsonl")
    parser.add_argument("--roles", default="WHO,ITEM,PLACE")
    parser.add_argument("--epochs", type=int, default=30)
    parser.add_argument("--output_dir", required=True)
    args = parser.parse_args()

    # A batch without predicates leaves the tagger unused.
    accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
    set_seed(0)
    roles = args.roles.split(",")
    tokenizer = DialogueTokenizer.from_backbone(args.backbone)
    model = PolarForConversationalSRL.from_backbone(args.backbone, roles=roles).train()
    examples = role_examples(read_role_rows(args.train_file, roles=roles), tokenizer, model.config)
    batches = DataLoader(examples, batch_size=2, shuffle=True, collate_fn=RoleCollator(tokenizer))
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-4)
    model, optimizer, batches = accelerator.prepare(model, optimizer, batches)

    for epoch in range(args.epochs):
        for batch in batches:
            loss = model(**batch).loss
            accelerator.backward(loss)
            accelerator.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
        accelerator.print(f"epoch {epoch + 1}: loss {loss.item():.3f}")

    weights = accelerator.get_state_dict(model)
    if accelerator.is_main_process:
        accelerator.unwrap_model(model).save_pretrained(args.output_dir, state_dict=weights)
        tokenizer.save_pretrained(args.output_dir)
    accelerator.end_training()


if __name__ == "__main__":
    main()
