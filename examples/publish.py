"""Push a model to the Hub, and use it from there as anyone could.

python examples/publish.py runs/own-roles your-name/pizza-roles
"""

import argparse

from transformers import pipeline

from modeling_polar import load_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a role or reply model: a training run or a starter")
    parser.add_argument("repository")
    args = parser.parse_args()

    model, tokenizer = load_model(args.model)
    model.push_to_hub(args.repository)
    tokenizer.push_to_hub(args.repository)

    published = pipeline(model.pipeline_class.TASK, args.repository)
    print(published([{"speaker": "guest", "text": "I want a large pizza"}]))


if __name__ == "__main__":
    main()
