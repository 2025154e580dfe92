import shutil

import pytest
import torch
from tokenizers import BertWordPieceTokenizer
from transformers import AutoModel, AutoTokenizer, BertConfig, BertModel, PreTrainedTokenizerFast

import semisup_parsing
from semisup_parsing.errors import InputError
from semisup_parsing.models.pretrained import PretrainedEncoder, description_of
from semisup_parsing.nn.source import Source, SourceBatch, SourceToken
from tests.helpers import PAIRS, TINY, read_jsonl, train, weights_of

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


@pytest.fixture
def folder(tmp_path):
    """A tiny BERT with random weights, saved as the hub's are."""
    tokenizer = BertWordPieceTokenizer()
    tokenizer.train_from_iterator([row["utterance"] for row in read_jsonl(PAIRS)], vocab_size=90)
    tokenizer = BertWordPieceTokenizer(tokenizer.get_vocab())
    wrapped = PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer)
    wrapped.save_pretrained(tmp_path / "bert")
    sizes = {"hidden_size": 12, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(
        BertConfig(vocab_size=200, max_position_embeddings=128, num_hidden_layers=1, **sizes)
    ).save_pretrained(tmp_path / "bert")
    return tmp_path / "bert"


def encoded(encoder, sentences):
    sources = [Source([SourceToken(0, 0)] * len(words), [], words) for words in sentences]
    return encoder(SourceBatch.of(sources, torch.device("cpu")), torch.float32, torch.Tensor.to)


def test_a_word_is_the_mean_of_its_pieces_whatever_is_beside_it_and_however_long(folder):
    words = ["append", "my_item", "to", "basket"]
    encoder = PretrainedEncoder(str(folder), description_of(str(folder)), is_new=True).eval()
    ours = encoded(encoder, [["word"] * 900, words, ["\ud800", "\u200b"]])
    pieces = AutoTokenizer.from_pretrained(folder)(words, is_split_into_words=True)
    theirs = AutoModel.from_pretrained(folder)(torch.tensor([pieces.input_ids]))[0][0]
    for place in range(len(words)):
        expected = theirs[slice(*pieces.word_to_tokens(place))].mean(0)
        assert torch.allclose(ours[1, place], expected, atol=1e-5)
    assert ours.isfinite().all()


def test_it_starts_pretrained_learns_slowly_and_is_in_the_archive(folder, tmp_path):
    settings = {**TINY, "trainer.objective": "posterior"}
    train(tmp_path / "run", {**settings, "model.parser.pretrained_encoder": str(folder)})
    name = "encoder.layer.0.output.dense.weight"
    before = AutoModel.from_pretrained(folder).state_dict()[name]
    after = weights_of(tmp_path / "run")[
        f"parser.search.decoder.encoder.pretrained.transformer.{name}"
    ]
    assert 0 < (after - before).abs().max() < 12 * 1e-3 * 0.05  # steps, rate, `encoder_rate`

    shutil.rmtree(folder)
    assert semisup_parsing.load(tmp_path / "run" / "model.tar.gz").parse(["return x"])[0].program


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(
        InputError, match="the encoder .* cannot be loaded.* a folder .* --encoder none"
    ):
        description_of(str(tmp_path))
