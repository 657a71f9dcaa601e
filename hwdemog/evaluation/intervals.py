"""Confidence intervals, each on the scale that suits its kind of score."""

from collections.abc import Sequence
from math import atanh, exp, hypot, inf, isfinite, log, sqrt, tanh
from typing import NamedTuple, TypedDict

lazy from scipy.special import ndtri, stdtrit

from hwdemog.evaluation.resampling import Jackknife

LEVEL = 0.95
_LEAST_LOSS = 1e-12  # Keeps a perfect score from dividing by zero.
_WIDEST_LOG_MARGIN = 10  # Keeps the ends of a hopeless interval finite.
_WIDEST_SKEW = 0.25  # A second-order term would otherwise swamp the wide interval of a few writers.
_FISHER_OFFSET = 3  # Fisher's z of n independent pairs has the variance 1 / (n - 3).
_NEARLY_PERFECT = 1 - 1e-9  # Fisher's z is infinite at 1.


class Estimate(TypedDict):
    """A score and its interval. None stands for what the data cannot give."""

    value: float | None
    low: float | None
    high: float | None


class Interval(NamedTuple):
    low: float
    high: float


def estimate(value: float, interval: Interval | None) -> Estimate:
    if not isfinite(value):
        return Estimate(value=None, low=None, high=None)
    if interval is None:
        return Estimate(value=value, low=None, high=None)
    return Estimate(value=value, low=min(interval.low, value), high=max(interval.high, value))


def t_quantile(degrees_of_freedom: float, level: float = LEVEL) -> float:
    """How many standard errors a two-sided interval reaches."""
    tail = (1 + level) / 2
    return float(ndtri(tail) if degrees_of_freedom == inf else stdtrit(degrees_of_freedom, tail))


def wilson_interval(share: float, trials: float, quantile: float) -> Interval:
    """Wilson's (1927) score interval. It stays wide at 0 and at 1."""
    pull = quantile**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Interval(max(centre - margin, 0.0), min(centre + margin, 1.0))


def share_interval(share: Jackknife, level: float) -> Interval:
    """Wilson's interval, for as many independent trials as would give the jackknife's error."""
    error, degrees_of_freedom = share.spread()
    if error == inf:
        return Interval(0.0, 1.0)
    trials = share.value * (1 - share.value) / error**2 if error else len(share.without)
    return wilson_interval(share.value, trials, t_quantile(degrees_of_freedom, level))


def loss_interval(loss: Jackknife, level: float) -> Interval | None:
    """Symmetric on the log scale, as losses are positive and skewed."""
    error, degrees_of_freedom = loss.spread()
    if error == inf:
        return None
    log_margin = t_quantile(degrees_of_freedom, level) * error / max(loss.value, _LEAST_LOSS)
    factor = exp(min(log_margin, _WIDEST_LOG_MARGIN))
    return Interval(loss.value / factor, loss.value * factor)


def error_interval(error: Jackknife, level: float) -> Interval | None:
    """As for a loss, but reaching further up, by the square of the margin on the log scale.

    A few writers that happen to lack the rare large errors look both better and more uniform
    than they are. Without this, a dozen groups miss the truth from below 7% of the time.
    """
    interval = loss_interval(error, level)
    if interval is None or error.value == 0:
        return interval
    log_margin = log(interval.high / error.value)
    return interval._replace(high=interval.high * exp(min(log_margin**2, _WIDEST_SKEW)))


def correlation_interval(correlation: Jackknife, level: float) -> Interval:
    """Symmetric in Fisher's z, so that it stays between -1 and 1."""
    error, degrees_of_freedom = correlation.spread()
    spare_units = len(correlation.without) - _FISHER_OFFSET
    if error == inf or spare_units < 1:
        return Interval(-1.0, 1.0)
    if abs(correlation.value) > _NEARLY_PERFECT:
        return _perfect_correlation_interval(correlation, level)
    z_error = error / (1 - correlation.value**2) if error else 1 / sqrt(spare_units)
    z = atanh(correlation.value)
    margin = t_quantile(degrees_of_freedom, level) * z_error
    return Interval(tanh(z - margin), tanh(z + margin))


def _perfect_correlation_interval(correlation: Jackknife, level: float) -> Interval:
    """Every unit was in order, which is a share of n right out of n, stretched to -1 and 1."""
    in_order = float(correlation.value > 0)
    low, high = wilson_interval(in_order, len(correlation.without), t_quantile(inf, level))
    return Interval(2 * low - 1, 2 * high - 1)


def interval_of_mean(values: Sequence[float], intervals: Sequence[Interval]) -> Interval:
    """Join independent scores' intervals by MOVER: each side's margins add in squares."""
    pairs = list(zip(values, intervals, strict=True))
    below = hypot(*(value - interval.low for value, interval in pairs))
    above = hypot(*(interval.high - value for value, interval in pairs))
    total = sum(values)
    return Interval((total - below) / len(values), (total + above) / len(values))


def spanning(first: Interval, second: Interval) -> Interval:
    return Interval(min(first.low, second.low), max(first.high, second.high))
