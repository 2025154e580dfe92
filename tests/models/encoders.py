import torch
from tokenizers import BertWordPieceTokenizer
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from tests.helpers import PAIRS, read_jsonl


def tiny_encoder(folder, kind="bert", size=12, layers=1):
    """With random weights, saved as the hub's are."""
    tokenizer = BertWordPieceTokenizer()
    tokenizer.train_from_iterator([row["utterance"] for row in read_jsonl(PAIRS)], vocab_size=90)
    vocabulary = {piece: number + 2 for piece, number in tokenizer.get_vocab().items()}  # 1 pads
    tokenizer = BertWordPieceTokenizer({"<0>": 0, "<1>": 1, **vocabulary})
    PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer).save_pretrained(folder)
    sizes = {"hidden_size": size, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        kind, vocab_size=200, max_position_embeddings=128, num_hidden_layers=layers, **sizes
    )
    config.initializer_range = 0.5  # so that positions and neighbours count
    AutoModel.from_config(config).save_pretrained(folder)
    return folder
