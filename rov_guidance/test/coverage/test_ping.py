"""Gaps between pings, and grazing angles, on soundings that are worked out here."""

import numpy as np
import pytest

from rov_common.frames import Motion, level_at
from rov_guidance.coverage.grid import Footprint, empty_grid
from rov_guidance.coverage.sweep import Sweep, cover
from rov_guidance.site.geometry import Rectangle

ALTITUDE, BEAM, PERIOD = 10.0, np.radians(1), 0.5
AREA = Rectangle(100, 30, (0, 0), 0)
FAN = np.array([(0, ALTITUDE * np.tan(a), -ALTITUDE) for a in np.linspace(-1.1, 1.1, 64)], "f4")


def blank(cell, area=AREA):
    return empty_grid(area, cell, Footprint(0.0, BEAM, np.inf, PERIOD, np.radians(5.7)), 0.6)


def fly(grid, spacings, phase=0.0, heading=0.0, middle=(50, 15), sweep=Sweep(), fan=FAN):  # noqa: B008
    """One lane through the middle of the area, with pings this far apart."""
    spacings = np.resize(spacings, int(130 / np.mean(spacings)))
    for ahead, spacing in zip(np.cumsum(spacings) - 65 + phase, spacings, strict=True):
        x, y = middle[0] + ahead * np.cos(heading), middle[1] + ahead * np.sin(heading)
        velocity = (float(spacing / PERIOD), 0.0, 0.0)
        motion = Motion((float(x), float(y), -5.0), level_at(heading), velocity, (0.0, 0.0, 0.0))
        sweep = cover(grid, sweep, motion, fan)
    return sweep


def true_share(spacing):
    """A ping's width over the spacing, averaged across the area."""
    left = np.linspace(-15, 15, 3001)
    return np.minimum(BEAM * np.hypot(left, ALTITUDE) / spacing, 1).mean()


@pytest.mark.parametrize("cell", [0.1, 0.5, 1.0, 2.0])
@pytest.mark.parametrize("spacing", [0.25, 0.5, 0.82, 1.0, 4.0])
@pytest.mark.parametrize("phase", [0.0, 0.13, 0.25])
def test_the_share_between_pings_is_the_same_on_any_grid(cell, spacing, phase):
    """Most of these spacings divide the cell, or are divided by it."""
    fly(grid := blank(cell), spacing, phase)
    assert (grid.passes > 0).mean() == pytest.approx(true_share(spacing), abs=0.02)


@pytest.mark.parametrize("heading", [np.pi / 4, np.pi / 2, 2.0])
@pytest.mark.parametrize("spacing", [0.5, 0.5**0.5])
@pytest.mark.parametrize("phase", [0.0, 0.3])
def test_pings_across_the_grid_do_not_keep_step_with_it(heading, spacing, phase):
    grid = blank(1.0, Rectangle(90, 90, (0, 0), 0))
    fly(grid, spacing, phase, heading, middle=(45, 45))
    north, east = np.mgrid[0:90, 0:90] - 44.5
    in_lane = abs(north * np.cos(heading) - east * np.sin(heading)) < 15
    assert (grid.passes > 0)[in_lane].mean() == pytest.approx(true_share(spacing), abs=0.08)


@pytest.mark.parametrize("cell", [0.05, 0.17, 1.7])
@pytest.mark.parametrize("heading", [0.0, 0.02])
def test_pings_that_overlap_leave_no_speckle_and_make_one_pass_each_way(cell, heading):
    wobbling = 0.95 * BEAM * ALTITUDE * np.random.default_rng(0).uniform(0.97, 1.03, 1000)
    sweep = fly(grid := blank(cell), wobbling, heading=heading)
    assert np.unique(grid.passes).tolist() == [1]
    fly(grid, wobbling, heading=heading + np.pi, sweep=sweep)
    assert np.unique(grid.passes).tolist() == [2]


@pytest.mark.parametrize("cell", [0.1, 2.0])
@pytest.mark.parametrize(("phase", "once", "twice"), [(0.0, 1, 1), (0.5, 2, 0)])
def test_a_second_pass_fills_the_gaps_only_if_its_pings_fall_in_them(cell, phase, once, twice):
    sweep = fly(grid := blank(cell), 1.0)
    fly(grid, 1.0, phase, np.pi, sweep=sweep)
    shares = [(grid.passes >= count).mean() / true_share(1.0) for count in (1, 2)]
    assert shares == pytest.approx([once, twice], abs=0.08)


@pytest.mark.parametrize("fall_deg", [-1, 0, 3])
def test_ground_counts_as_far_as_it_is_grazed_steeply_enough(fall_deg):
    """The bed is 1 m below, and starts to fall 5 m to the left."""
    left, fall = np.linspace(-14.9, 14.9, 2000), np.radians(fall_deg)
    below = 1 + np.maximum(left - 5, 0) * np.tan(fall)
    fly(grid := blank(0.1), 0.5, fan=np.column_stack([0 * left, left, -below]).astype("f4"))
    seen = np.flatnonzero(grid.passes.any(axis=1)) * 0.1 + 0.05 - 15
    grazing = np.arctan2(below, abs(left)) - np.where(left > 5, fall, 0)
    assert seen[[0, -1]] == pytest.approx(left[grazing >= np.radians(5.7)][[0, -1]], abs=0.1)
