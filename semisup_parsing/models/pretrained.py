"""A pretrained transformer that reads the utterance before the parser's own encoder does."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers.initialization import no_init_weights

from semisup_parsing.errors import InputError
from semisup_parsing.languages.tokens import words_of_name
from semisup_parsing.models.packing import USUAL_WIDTH, Rows
from semisup_parsing.nn.dropout import Dropout
from semisup_parsing.nn.encoder import Pretrained
from semisup_parsing.nn.grouping import length_groups
from semisup_parsing.nn.resting import RestingLinear
from semisup_parsing.nn.source import SourceBatch

_MOST_PIECES = 504
"""Of an utterance. Words past that are read by the parser's own encoder alone."""
_MOST_CHARACTERS = 40
"""Of a word, so that a long quoted string does not use up the pieces."""
_PIECES_OF_A_NAME = 8
_PASS_OVERHEAD = 300
"""One more pass costs about as much as this many pieces of padding."""
_PACKABLE = {"bert": 0, "distilbert": 0, "roberta": 2, "xlm-roberta": 2, "mpnet": 2}
"""The kinds of encoder that can read several texts in a row, with the first position of each."""
_WIDEST_IN_INT8 = 384
"""Wider encoders have outliers among their activations, which bytes keep too poorly."""
_NEVER = -1e9


def description_of(name: str, dropped_share: float = 0.0) -> list[str]:
    """
    The settings and the tokenizer of a model of the Hugging Face hub, or of a folder. One that is a
    plain stack of layers, as BERT is, loses the highest `dropped_share` of them.
    """
    # Through the package, which loads these slowly, and so only when they are first named.
    config = _fetched(transformers.AutoConfig, name)
    tokenizer = _fetched(transformers.AutoTokenizer, name, add_prefix_space=True)
    if config.is_encoder_decoder or not tokenizer.is_fast:
        raise InputError(f"{name} is not an encoder with a fast tokenizer, as BERT is")
    if config.model_type in _PACKABLE:
        config.num_hidden_layers = round(config.num_hidden_layers * (1 - dropped_share))
    settings = {**config.to_dict(), "dtype": "float32"}
    return [json.dumps(settings), tokenizer.backend_tokenizer.to_str()]


def _fetched(kind: Any, name: str, **settings: Any) -> Any:
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()  # it lists the weights of heads that are not used
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **settings)
    except (OSError, ValueError) as error:
        raise InputError(
            f"the encoder {name} cannot be loaded ({str(error).splitlines()[0]}). Give `init` "
            "--encoder, or --teacher, with a folder that holds it, or with none"
        ) from None


class PretrainedEncoder(Pretrained):
    """Built from its `description`, so an archive needs nothing of the model of that `name`."""

    def __init__(
        self,
        name: str,
        description: Sequence[str],
        is_new: bool,
        frozen_share: float = 0.0,
        allows_int8: bool = False,
    ) -> None:
        super().__init__()
        self._name = name
        config = transformers.AutoConfig.for_model(**json.loads(description[0]))
        if hasattr(config, "attention_probs_dropout_prob"):
            config.attention_probs_dropout_prob = 0.0  # it costs more time than it gains accuracy
        with no_init_weights():  # they are loaded, from the model of that name or from an archive
            self.transformer = transformers.AutoModel.from_config(config, trust_remote_code=False)
        # Half of a small model's weights, of which few labels would move only a few.
        self.transformer.get_input_embeddings().requires_grad_(False)
        allows_int8 &= config.hidden_size <= _WIDEST_IN_INT8
        for place, module in list(self.transformer.named_modules()):
            if isinstance(module, nn.Dropout):
                self.transformer.set_submodule(place, Dropout(module.p))
            elif type(module) is nn.Linear:
                self.transformer.set_submodule(place, RestingLinear.of(module, allows_int8))
        self._freeze(frozen_share)
        self.size, self._kind = config.hidden_size, config.model_type

        # RoBERTa has two positions fewer than it says, and the pieces are padded to eights.
        positions = (getattr(config, "max_position_embeddings", 512) - 2) // 8 * 8
        self._tokenizer = Tokenizer.from_str(description[1])
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(_MOST_PIECES, positions))
        if is_new:
            self.reset_parameters()

    def _freeze(self, share: float) -> None:
        """The lowest layers, and so all that comes before them."""
        depth = self.transformer.config.num_hidden_layers
        count = round(share * depth)
        lists = (each for each in self.transformer.modules() if isinstance(each, nn.ModuleList))
        if share == 1:
            self.transformer.requires_grad_(False)
        elif count and (layers := next((each for each in lists if len(each) == depth), None)):
            learnt = set(layers[count:].parameters())
            for parameter in self.transformer.parameters():
                parameter.requires_grad_(parameter in learnt)

    def reset_parameters(self) -> None:
        trained = _fetched(transformers.AutoModel, self._name, config=self.transformer.config)
        self.transformer.load_state_dict(trained.state_dict())

    def pieces_of(self, names: Sequence[str]) -> Tensor:
        """Of the words in each. Shape: (names, pieces), padded with -1."""
        pieces = torch.full((len(names), _PIECES_OF_A_NAME), -1)
        for row, name in zip(pieces, names, strict=True):
            ids = self._tokenizer.encode(
                " ".join(words_of_name(name)), add_special_tokens=False
            ).ids
            row[: len(ids)] = torch.tensor(ids[:_PIECES_OF_A_NAME])
        return pieces

    def embed_names(self, pieces: Tensor) -> Tensor:
        embedded = self.transformer.get_input_embeddings()(pieces.clamp(min=0))
        return nn.functional.normalize((embedded * (pieces >= 0)[..., None]).sum(1), dim=1)

    def forward(self, batch: SourceBatch, dtype: torch.dtype) -> Tensor:
        """The mean encoding of each word's pieces."""
        cut = (
            [_readable(word[:_MOST_CHARACTERS]) for word in each.texts] for each in batch.sources
        )
        encodings = [self._tokenizer.encode(words, is_pretokenized=True) for words in cut]
        (count, length, _), device = batch.tokens.shape, batch.tokens.device
        # A row for each word, and a last one for the pieces that are of none.
        sums = torch.zeros((count * length + 1, self.size), device=device)
        counts = sums.new_zeros((len(sums), 1))
        widths = [max(len(each), USUAL_WIDTH) for each in encodings]
        for group in length_groups(widths, _PASS_OVERHEAD):
            rows = Rows.of({n: encodings[n] for n in group}, self._kind in _PACKABLE, device)
            encoded = self._encoded(self._inputs(rows, dtype), dtype).flatten(0, 1).float()
            words = torch.where(rows.words < 0, count * length, rows.texts * length + rows.words)
            sums = sums.index_add(0, words.flatten(), encoded)
            counts.index_add_(0, words.flatten(), torch.ones_like(encoded[:, :1]))
        return (sums / counts.clamp(min=1))[:-1].view(count, length, -1)

    def _inputs(self, rows: Rows, dtype: torch.dtype) -> dict[str, Tensor]:
        if self._kind not in _PACKABLE:
            return {"input_ids": rows.pieces, "attention_mask": (rows.texts >= 0).long()}
        # shape: (rows, 1, width, width)
        is_apart = (rows.texts[:, :, None] != rows.texts[:, None])[:, None]
        mask = torch.zeros_like(is_apart, dtype=dtype).masked_fill_(is_apart, _NEVER)
        positions = rows.positions + _PACKABLE[self._kind]
        return {"input_ids": rows.pieces, "attention_mask": mask, "position_ids": positions}

    def _encoded(self, inputs: dict[str, Tensor], dtype: torch.dtype) -> Tensor:
        """Shape: (rows, width, size)."""
        if dtype == torch.float32:
            return self.transformer(**inputs)[0]
        # On short texts, the backward pass of the CPU's fused attention is many times slower.
        device = inputs["input_ids"].device.type
        is_slow = torch.is_grad_enabled() and device == "cpu"
        attention = sdpa_kernel(SDPBackend.MATH) if is_slow else nullcontext()
        with attention, torch.autocast(device, dtype):
            return self.transformer(**inputs)[0]


def _readable(word: str) -> str:
    """The tokenizer refuses half of a surrogate pair, which JSON can hold."""
    return word.encode(errors="replace").decode()
