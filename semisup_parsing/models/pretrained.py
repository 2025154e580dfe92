"""A pretrained transformer that reads the utterance before the parser's own encoder does."""

import json
from collections.abc import Sequence
from typing import Any

import numpy
import torch
import transformers
from allennlp.data import Vocabulary
from tokenizers import Tokenizer
from torch import Tensor, nn

from semisup_parsing.data import lexicon
from semisup_parsing.errors import InputError
from semisup_parsing.nn.encoder import Cast, SourceBatch
from semisup_parsing.nn.grouping import padded_length

_MOST_PIECES = 504
"""Of an utterance. Words past that are read by the parser's own encoder alone."""
_MOST_CHARACTERS = 40
"""Of a word, so that a long quoted string does not use up the pieces."""


class PretrainedEncoder(nn.Module):
    """
    `name` is a model of the Hugging Face hub, or a folder. Its settings and its tokenizer are kept
    in the vocabulary, so an archive needs neither.
    """

    def __init__(self, vocab: Vocabulary, name: str) -> None:
        super().__init__()
        self._name = name
        is_new = not lexicon.tokens_in(vocab, lexicon.ENCODER)
        if is_new:
            lexicon.add(vocab, lexicon.ENCODER, self._description())
        settings, tokenizer = lexicon.tokens_in(vocab, lexicon.ENCODER)
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_PIECES)
        # Through the package, which loads these slowly, and so only when they are first named.
        config = transformers.AutoConfig.for_model(**json.loads(settings))
        self.transformer = transformers.AutoModel.from_config(config)
        # Half of a small model's weights, of which few labels would move only a few.
        self.transformer.get_input_embeddings().requires_grad_(False)
        self.size: int = self.transformer.config.hidden_size
        if is_new:
            self.reset_parameters()

    def reset_parameters(self) -> None:
        self.transformer.load_state_dict(self._fetched(transformers.AutoModel).state_dict())

    def _description(self) -> list[str]:
        config = self._fetched(transformers.AutoConfig)
        tokenizer = self._fetched(transformers.AutoTokenizer, add_prefix_space=True)
        if config.is_encoder_decoder or not tokenizer.is_fast:
            raise InputError(f"{self._name} is not an encoder with a fast tokenizer, as BERT is")
        settings = {**config.to_dict(), "dtype": "float32"}
        return [json.dumps(settings), tokenizer.backend_tokenizer.to_str()]

    def _fetched(self, kind: Any, **settings: Any) -> Any:
        try:
            return kind.from_pretrained(self._name, trust_remote_code=False, **settings)
        except (OSError, ValueError) as error:
            raise InputError(f"the encoder {self._name} cannot be loaded: {error}") from None

    def forward(self, batch: SourceBatch, dtype: torch.dtype, cast: Cast) -> Tensor:
        """The mean encoding of each word's pieces. Shape: (sources, length, size)."""
        device = batch.words.device
        # shape of each: (sources, pieces)
        pieces, owners, is_piece = torch.from_numpy(self._pieces(batch.texts)).to(device)
        encoded = self._encoded(pieces, is_piece, dtype, cast)
        # shape: (sources, length, pieces)
        belongs = owners[:, None] == torch.arange(batch.words.shape[1], device=device)[:, None]
        return belongs / belongs.sum(2, keepdim=True).clamp(min=1) @ encoded.float()

    def _encoded(self, pieces: Tensor, is_piece: Tensor, dtype: torch.dtype, cast: Cast) -> Tensor:
        """Shape: (sources, pieces, size)."""
        if dtype == torch.float32:
            return self.transformer(pieces, is_piece)[0]
        weights = {
            f"{name}.weight": cast(module.weight, dtype)
            for name, module in self.transformer.named_modules()
            if isinstance(module, nn.Linear)
        }
        with torch.autocast(pieces.device.type, dtype):
            return torch.func.functional_call(self.transformer, weights, (pieces, is_piece))[0]

    def _pieces(self, texts: Sequence[Sequence[str]]) -> numpy.ndarray:
        """For each piece: its id, the place of its word or else -1, and 1 unless it is padding."""
        cut = [[_readable(word[:_MOST_CHARACTERS]) for word in words] for words in texts]
        encodings = [self._tokenizer.encode(words, is_pretokenized=True) for words in cut]
        table = numpy.zeros((3, len(cut), padded_length(max(map(len, encodings)))), numpy.int64)
        table[1] = -1
        for row, each in enumerate(encodings):
            owners = [-1 if owner is None else owner for owner in each.word_ids]
            table[:, row, : len(each)] = each.ids, owners, each.attention_mask
        return table


def _readable(word: str) -> str:
    """The tokenizer refuses half of a surrogate pair, which JSON can hold."""
    return word.encode(errors="replace").decode()
