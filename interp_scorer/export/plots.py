"""The plots of `evaluation.html`, as inline SVG."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from interp_scorer.catalogs import load_translations
from interp_scorer.data.rubric import Rubric
from interp_scorer.evaluation.bootstrap import Estimate

MACHINE_COLOR = "#2563a8"
EXAMINER_COLOR = "#d08a2d"
ACCEPTABLE_RANGE_COLOR = "#e3f1e6"
DIAGONAL_COLOR = "#c5cad1"
MAX_BINS_PER_AXIS = 25
MAX_LABEL_CHARACTERS = 24
RC_PARAMS = {
    "svg.fonttype": "none",  # the browser draws the text, so Chinese needs no font here
    "svg.hashsalt": "interp-score",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def plot_scores(scores: ArrayLike, marks: ArrayLike, rubric: Rubric, language: str) -> Markup:
    """Return a bubble plot of `scores` against `marks`, with areas that show response counts."""
    gettext = load_translations(language).gettext
    bin_width = max(rubric.step, rubric.span / MAX_BINS_PER_AXIS)
    bin_indices = np.round((np.c_[marks, scores] - rubric.minimum) / bin_width)
    centers, counts = np.unique(
        bin_indices * bin_width + rubric.minimum, axis=0, return_counts=True
    )
    max_area = min(700, (200 * bin_width / rubric.span) ** 2 * 1.5)  # in square points
    areas = max_area * counts / counts.max() + 4
    limits = rubric.minimum, rubric.maximum
    with _create_axes(4.4, 3.8) as axes:
        axes.plot(limits, limits, color=DIAGONAL_COLOR, zorder=0)
        axes.scatter(centers[:, 0], centers[:, 1], s=areas, color=MACHINE_COLOR, alpha=0.7)
        axes.set(xlabel=gettext("Examiners' mark"), ylabel=gettext("Machine's score"))
        axes.margins(0.09)
        return _render_svg(axes)


def plot_level_distribution(
    confusion: Sequence[Sequence[int]], rubric: Rubric, language: str
) -> Markup:
    """Return a bar chart of the row and column totals of the confusion matrix, as percentages."""
    gettext = load_translations(language).gettext
    percentages = 100 * np.array(confusion) / np.sum(confusion)
    positions = np.arange(len(percentages))
    with _create_axes(4.4, 3.8) as axes:
        axes.bar(
            positions - 0.2,
            percentages.sum(1),
            0.4,
            color=EXAMINER_COLOR,
            label=gettext("Examiners"),
        )
        axes.bar(
            positions + 0.2, percentages.sum(0), 0.4, color=MACHINE_COLOR, label=gettext("Machine")
        )
        axes.set_xticks(positions, [name[:MAX_LABEL_CHARACTERS] for name, _ in rubric.levels])
        axes.set(xlabel=gettext("Level"), ylabel=gettext("% of responses"))
        axes.legend(frameon=False)
        return _render_svg(axes)


def plot_intervals(
    estimates: Mapping[str, Estimate], acceptable_range: tuple[float, float] | None, axis_label: str
) -> Markup:
    """Return a forest plot of `estimates` over a shaded `acceptable_range`; empty without any."""
    if not estimates:
        return Markup()
    rows = [[estimate.value, estimate.low, estimate.high] for estimate in estimates.values()]
    values, lower_bounds, upper_bounds = np.array(rows, float).T
    positions = np.arange(len(estimates))
    with _create_axes(8.8, 0.9 + 0.24 * len(estimates)) as axes:
        if acceptable_range:
            axes.axvspan(*acceptable_range, color=ACCEPTABLE_RANGE_COLOR)
        axes.hlines(positions, lower_bounds, upper_bounds, color=MACHINE_COLOR)
        axes.plot(values, positions, "o", color=MACHINE_COLOR)
        axes.set_yticks(positions, [name[:MAX_LABEL_CHARACTERS] for name in estimates])
        axes.set(xlabel=axis_label, ylim=(len(positions) - 0.4, -0.6))
        return _render_svg(axes)


@contextmanager
def _create_axes(width_inches: float, height_inches: float) -> Iterator[Axes]:
    """Yield the axes of a new figure. `RC_PARAMS` applies only inside the block."""
    with matplotlib.rc_context(RC_PARAMS), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield Figure((width_inches, height_inches), layout="constrained").subplots()


def _render_svg(axes: Axes) -> Markup:
    """Return the figure's `<svg>` element. It is safe markup, as matplotlib escapes the labels."""
    figure, buffer = axes.get_figure(root=True), io.StringIO()
    assert figure
    metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(buffer, format="svg", metadata=metadata)
    document = buffer.getvalue()
    return Markup(document[document.index("<svg") :])
