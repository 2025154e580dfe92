"""The page's figures, each as the address of an embedded SVG image."""

import base64
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy

GOLD, OTHER = "#d98e04", "#3d6fa8"

type Curve = Mapping[Any, tuple[float, float]]
"""For each x, a mean and a spread."""


def _axes(x_label: str, y_label: str, width: float = 4.6) -> Any:
    from matplotlib.figure import Figure  # half a second, which no other command should pay

    axes = Figure(figsize=(width, 2.9), layout="constrained").subplots()
    axes.set_xlabel(_plain(x_label))
    axes.set_ylabel(y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    axes.set_axisbelow(True)
    return axes


def _plain(text: object) -> str:
    """Matplotlib would read the text between two dollar signs as a formula."""
    return str(text).replace("$", r"\$")


def _embedded(axes: Any) -> str:
    if len(axes.get_legend_handles_labels()[1]) > 1:
        axes.legend(frameon=False, fontsize="small")
    content = io.BytesIO()
    axes.figure.savefig(content, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(content.getvalue()).decode()


def by_epoch(lines: Mapping[str, Sequence[float]], y_label: str, title: str = "") -> str:
    axes = _axes("epoch", y_label, width=3.1)
    for label, values in lines.items():
        axes.plot(range(1, len(values) + 1), values, marker=".", label=label)
    axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    axes.set_title(title, fontsize="medium")
    return _embedded(axes)


def across_stages(stages: Mapping[str, Sequence[float]], y_label: str) -> str:
    """One stage after another, on one axis."""
    axes, start = _axes("epoch", y_label), 1
    for name, values in stages.items():
        axes.plot(range(start, start + len(values)), values, marker=".", label=name)
        start += len(values)
    axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    return _embedded(axes)


def by_coverage(accuracies: Sequence[float], confidences: Sequence[float]) -> str:
    """Both are of the surest prediction, of the two surest, and so on."""
    axes = _axes("share of the utterances that is answered (%)", "%", width=6.5)
    shares = numpy.linspace(0, 100, len(accuracies) + 1)[1:]
    axes.plot(shares, numpy.multiply(accuracies, 100), color=OTHER, label="accuracy of the answers")
    axes.plot(shares, numpy.multiply(confidences, 100), color=GOLD, label="their least confidence")
    axes.set_ylim(0, 102)
    return _embedded(axes)


def signal_histograms(gold: Sequence[float], others: Sequence[float]) -> str:
    axes = _axes("learning signal", "share of samples")
    low, high = numpy.percentile([*gold, *others], [1, 99.5])
    edges = numpy.linspace(low - 0.5, high + 0.5, 41)
    for label, values, colour in (("other samples", others, OTHER), ("gold samples", gold, GOLD)):
        if values:
            shares = numpy.full(len(values), 1 / len(values))
            clipped = numpy.clip(values, low, high)
            axes.hist(clipped, edges, weights=shares, alpha=0.65, color=colour, label=label)
    return _embedded(axes)


def rank_bars(ranks: Sequence[int], beam_size: int) -> str:
    axes = _axes("rank of the gold sample's signal", "share of beams")
    counts, places = Counter(ranks), range(1, beam_size + 1)
    bars = axes.bar(places, [counts[place] / len(ranks) for place in places], color=GOLD)
    axes.bar_label(bars, fmt="{:.0%}", fontsize="small")
    axes.set_xticks(places)
    return _embedded(axes)


def accuracy_curves(curves: Mapping[str, Curve], x_label: str) -> str:
    axes = _axes(x_label, "test accuracy (%)", width=6.5)
    # Evenly spaced, since the values of a setting are often a geometric series, or not numbers.
    values = list(dict.fromkeys(x for curve in curves.values() for x in curve))
    if all(isinstance(x, int | float) for x in values):
        values.sort()
    for label, curve in curves.items():
        places = [place for place, x in enumerate(values) if x in curve]
        means, spreads = zip(*(curve[values[place]] for place in places), strict=True)
        axes.errorbar(places, means, spreads, marker="o", capsize=3, label=_plain(label))
    axes.set_xticks(range(len(values)), map(_plain, values))
    axes.margins(x=0.1)
    return _embedded(axes)
