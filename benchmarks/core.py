"""
Checks the search and the scorer on a device against the CPU, and times them. It needs only torch.

The weights are random, with the Python grammar and Django's sizes, and no program may end before
the step limit forces it to, so every utterance takes about as many steps as one of Django's.
"""

import argparse
import copy
import random
import time
from collections.abc import Callable
from pathlib import Path

import torch

import semisup_parsing
from semisup_parsing.grammar import GrammarTables, Primitive, parse_asdl
from semisup_parsing.nn.decoder import Decoder
from semisup_parsing.nn.encoder import Encoder
from semisup_parsing.nn.products import Precision
from semisup_parsing.nn.scorer import score_derivations
from semisup_parsing.nn.search import BeamSearch
from semisup_parsing.nn.source import Copy, Source, SourceToken

WORDS, TOKENS, STEPS, ALL_TYPES = 700, 250, 15, 0b1111


def make_search(precision: str) -> BeamSearch:
    asdl = Path(semisup_parsing.__file__).parent / "languages" / "python" / "python.asdl"
    primitives = {name: Primitive("0") for name in ("identifier", "number", "count")}
    primitives["string"] = Primitive(" ", multi_token=True)
    tables = GrammarTables(parse_asdl(asdl.read_text(encoding="utf-8"), primitives))
    torch.manual_seed(0)
    decoder = Decoder(
        Encoder(WORDS, 128, 256, dropout=0.0),
        tables,
        [ALL_TYPES] * TOKENS,
        embedding_size=128,
        hidden_size=256,
        field_size=64,
        parent_feeding=True,
        dropout=0.0,
        precision=Precision(precision),
    )
    for name in ("Assign", "Attribute", "Call"):
        decoder.action_bias.data[tables.constructor_ids[name]] = 30
    return BeamSearch(decoder, STEPS).eval()


def make_sources(count: int) -> list[Source]:
    rng = random.Random(0)
    return [
        Source(
            [SourceToken(rng.randrange(WORDS), 0) for _ in range(size)],
            [Copy(TOKENS + 1 + place, ALL_TYPES) for place in range(size)],
        )
        for size in (rng.randint(3, 23) for _ in range(count))
    ]


def compare_with_cpu(device: torch.device, precision: str) -> bool:
    """The device's beams are scored again on both, in fp32 on the CPU."""
    sources, reference = make_sources(64), make_search("fp32")
    search = make_search(precision).to(device)
    beams = [list(beam)[:5] for beam in search(sources, 5)]
    derivations = [[found.derivation for found in beam] for beam in beams]
    results = []
    for each in (reference, search):
        decoder = copy.deepcopy(each.decoder).train()
        scores = score_derivations(decoder, sources, derivations)
        gradients = torch.autograd.grad(scores.sum(), list(decoder.parameters()))
        results.append((scores.detach().cpu(), torch.cat([g.flatten() for g in gradients]).cpu()))
    (expected, expected_gradient), (scores, gradient) = results

    searched = torch.tensor([found.score for beam in beams for found in beam])
    best = torch.tensor([next(beam).score for beam in reference(sources, 5)])
    errors = {
        "search scores": ((searched - expected) / expected).abs().max(),
        "best scores": (searched[::5] / best - 1).abs().median(),
        "teacher-forced scores": ((scores - expected) / expected).abs().max(),
        "gradient": (gradient - expected_gradient).norm() / expected_gradient.norm(),
    }
    for name, error in errors.items():
        print(f"relative error in the {name}: {error:.1e}")
    return max(errors.values()) < (2e-3 if search.decoder.product_dtype == torch.float32 else 5e-2)


def rate(work: Callable[[], object], items: int, device: torch.device) -> float:
    times = []
    for _ in range(4):
        started = time.perf_counter()
        work()
        if device.type == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - started)
    return items / min(times)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.core", description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--precision", default="auto", choices=("auto", "fp32", "bf16"))
    parser.add_argument("--utterances", type=int, default=8_000)
    arguments = parser.parse_args()
    device, sources = arguments.device, make_sources(arguments.utterances)
    if not compare_with_cpu(device, arguments.precision):
        raise SystemExit(f"{device} disagrees with the CPU")

    search = make_search(arguments.precision).to(device)
    searching = rate(lambda: search(sources, 5), len(sources), device)
    print(f"search, beam 5: {searching:,.0f} utterances/s, not counting tokenising and printing")
    batch = sources[:256]
    beams = [[found.derivation for found in beam][:5] for beam in search(batch, 5)]
    decoder = search.decoder.train()
    scoring = rate(
        lambda: score_derivations(decoder, batch, beams).sum().backward(), len(batch), device
    )
    print(f"scoring and its gradient, 5 samples each: {scoring:,.0f} utterances/s")


if __name__ == "__main__":
    main()
