import shutil
from collections import Counter

import pytest
import torch
from hypothesis import given
from hypothesis.strategies import integers, lists
from transformers import AutoModel, AutoTokenizer

import semisup_parsing
from semisup_parsing.errors import InputError
from semisup_parsing.models.packing import best_fit
from semisup_parsing.models.pretrained import PretrainedEncoder, description_of
from semisup_parsing.nn.source import Source, SourceBatch, SourceToken
from tests.helpers import TINY, train, weights_of
from tests.models.encoders import tiny_encoder

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


@pytest.fixture
def folder(tmp_path):
    return tiny_encoder(tmp_path / "bert")


def encoded(encoder, sentences):
    sources = [Source([SourceToken(0, 0)] * len(words), [], words) for words in sentences]
    return encoder(SourceBatch.of(sources, torch.device("cpu")), torch.float32)


@pytest.mark.parametrize(
    "kind", ["bert", "distilbert", "roberta", "xlm-roberta", "mpnet", "electra"]
)
def test_a_word_is_the_mean_of_its_pieces_whatever_is_beside_it_and_however_long(tmp_path, kind):
    folder = tiny_encoder(tmp_path, kind)
    words = ["append", "my_item", "to", "basket"]
    encoder = PretrainedEncoder(str(folder), description_of(str(folder)), is_new=True).eval()
    ours = encoded(encoder, [["word"] * 900, words, ["\ud800", "\u200b"], words + ["x"]])
    pieces = AutoTokenizer.from_pretrained(folder)(words, is_split_into_words=True)
    theirs = AutoModel.from_pretrained(folder)(torch.tensor([pieces.input_ids]))[0][0]
    for place in range(len(words)):
        expected = theirs[slice(*pieces.word_to_tokens(place))].mean(0)
        assert torch.allclose(ours[1, place], expected, atol=1e-5)
    assert ours.isfinite().all()


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "xlm-roberta", "mpnet"])
@pytest.mark.parametrize(("share", "kept"), [(0.17, 3), (0.5, 2), (1.0, 0)])
def test_without_its_highest_layers_it_gives_what_those_would_read(tmp_path, kind, share, kept):
    folder = str(tiny_encoder(tmp_path, kind, layers=4))
    encoder = PretrainedEncoder(folder, description_of(folder, share), is_new=True).eval()
    pieces = AutoTokenizer.from_pretrained(folder)(["basket"], is_split_into_words=True)
    whole = AutoModel.from_pretrained(folder, output_hidden_states=True)
    theirs = whole(torch.tensor([pieces.input_ids])).hidden_states[kept][0]
    expected = theirs[slice(*pieces.word_to_tokens(0))].mean(0)
    assert torch.allclose(encoded(encoder, [["basket"]])[0, 0], expected, atol=1e-5)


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
    with pytest.raises(InputError, match="the encoder .* cannot be loaded.* a folder .* with none"):
        description_of(str(tmp_path))


@given(lists(integers(1, 16), min_size=1))
def test_packed_texts_never_overlap_and_all_rows_but_one_are_over_half_full(lengths):
    places = best_fit(lengths, 16)
    cells = [
        (row, start + n)
        for (row, start), size in zip(places, lengths, strict=True)
        for n in range(size)
    ]
    assert len(set(cells)) == sum(lengths) and max(column for _, column in cells) < 16
    assert sum(count <= 8 for count in Counter(row for row, _ in cells).values()) <= 1


@pytest.mark.parametrize(("key", "share"), [("dropped_share", -0.5), ("frozen_share", 2)])
def test_a_share_of_the_layers_is_from_0_to_1(tmp_path, key, share):
    with pytest.raises(InputError, match=f"`{key}` is {share}; it must be from 0 to 1"):
        train(tmp_path, {f"model.parser.{key}": share})
