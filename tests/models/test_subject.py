import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct
from sklearn.preprocessing import normalize

from semisup_parsing.models.confidence.subject import Subject


def variances(labels, gists, noise):
    process = GaussianProcessRegressor(DotProduct(0, "fixed"), alpha=noise)
    return process.fit(labels, numpy.zeros(len(labels))).predict(gists, return_std=True)[1] ** 2


@given(st.integers(0, 100), st.integers(2, 12))
def test_novelty_equals_that_of_a_gaussian_process_refitted_without_each_label(seed, count):
    rng = numpy.random.default_rng(seed)
    labels, others = (normalize(rng.normal(size=(n, 8))) for n in (count, 3))
    noise = labels.var(0).sum() / 2 + 1e-3
    left_out = [variances(numpy.delete(labels, n, 0), labels[[n]], noise) for n in range(count)]
    ratios = variances(labels, others, noise) / numpy.quantile(left_out, 0.9)
    expected = pytest.approx(numpy.log2(ratios), abs=1e-3)
    assert Subject(labels).novelty(others) == expected
    assert Subject(numpy.tile(labels, (3, 1))).novelty(others) == expected


@pytest.mark.parametrize("shape", [(1, 8), (5, 8), (5, 0)])
def test_labels_that_are_all_alike_give_finite_figures(shape):
    labels = numpy.ones(shape) / 8**0.5
    assert numpy.isfinite(Subject(labels).novelty([labels[0], -labels[0] / 2])).all()
