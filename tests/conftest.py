"""Tiny random backbones that stand in for pretrained ones, and the `polar` command run in this process."""

import io
import os
import shutil
import string
import sys
import warnings

import pytest

from modeling_polar.cli import main

os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

WORDS = (
    "i you me it the a is was fixed broke build disk yes no thanks hello what did see film like try again "
    "ana bo cy"
)
CHINESE = "我你他她是看过电影好喜欢吗的了护士"


@pytest.fixture(scope="session")
def backbones(tmp_path_factory):
    """Folders by family: WordPiece BERT, SentencePiece XLM-R and byte-level ModernBERT."""
    import torch
    import transformers as hf
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

    torch.set_num_threads(1)  # models this small are slower on more
    letters = [*string.ascii_lowercase, *string.digits, *string.punctuation, *CHINESE]
    bert = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = dict.fromkeys([*bert, *letters, *(f"##{letter}" for letter in letters), *WORDS.split()])
    wordpiece = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="[UNK]"))
    wordpiece.normalizer, wordpiece.pre_tokenizer = (
        normalizers.BertNormalizer(),
        pre_tokenizers.BertPreTokenizer(),
    )
    wordpiece.enable_truncation(16)  # as MiniLM's has

    xlmr = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces = [*xlmr, "▁", *letters, *(f"▁{word}" for word in WORDS.split())]
    unigram = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    unigram.pre_tokenizer = pre_tokenizers.Metaspace()

    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    bpe.train_from_iterator(
        [f" {WORDS}"],
        trainers.BpeTrainer(special_tokens=bert, initial_alphabet=alphabet, show_progress=False),
    )

    roles = ["pad_token", "unk_token", "cls_token", "sep_token", "mask_token"]
    modern = {"local_attention": 8, "global_attn_every_n_layers": 2, "pad_token_id": 0}
    modern |= {"bos_token_id": 2, "cls_token_id": 2, "eos_token_id": 3, "sep_token_id": 3}
    families = {
        "bert": (wordpiece, bert, hf.BertConfig, {}),
        "xlm-roberta": (
            unigram,
            ["<pad>", "<unk>", "<s>", "</s>", "<mask>"],
            hf.XLMRobertaConfig,
            {"max_position_embeddings": 514, "type_vocab_size": 1},
        ),
        "modernbert": (bpe, bert, hf.ModernBertConfig, modern),
    }
    folders = {}
    for name, (backend, special, config, options) in families.items():
        folders[name] = str(tmp_path_factory.mktemp(name))
        tokenizer = hf.PreTrainedTokenizerFast(
            tokenizer_object=backend, model_max_length=512, **dict(zip(roles, special, strict=True))
        )
        tokenizer.save_pretrained(folders[name])
        torch.manual_seed(0)
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
        hf.AutoModel.from_config(
            config(vocab_size=len(tokenizer), initializer_range=0.1, **sizes, **options)
        ).save_pretrained(folders[name])
    return folders


@pytest.fixture(scope="session")
def bert(backbones):
    return backbones["bert"]


@pytest.fixture(scope="session", params=["bert", "xlm-roberta", "modernbert"])
def backbone(backbones, request):
    return backbones[request.param]


@pytest.fixture(scope="session")
def released_exports(tmp_path_factory):
    """A folder of models as version 0.1 exported them, with its code and its ONNX graphs."""
    from samples import RELEASE

    shutil.unpack_archive(
        RELEASE / "exports.tar.xz", folder := tmp_path_factory.mktemp("released"), filter="data"
    )
    return folder


@pytest.fixture
def polar(monkeypatch, capsys):
    """Runs the command here, and returns its exit status, standard output and standard error."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["polar", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with warnings.catch_warnings(), pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
