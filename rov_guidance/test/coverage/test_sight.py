"""No sonar sees through a wall, and the disc does not see through high ground."""

import numpy as np
import pytest
import shapely

from rov_common.frames import AT_REST
from rov_guidance.coverage.grid import Footprint, empty_grid
from rov_guidance.coverage.sight import new_sight, relief_of
from rov_guidance.coverage.sweep import NO_SOUNDINGS, Sweep, cover, passes_so_far
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup
from rov_guidance.site.chart import Chart, sample_points
from rov_guidance.site.geometry import Rectangle, segments

AREA, RADIUS = Rectangle(20, 12, (0, 0), 0), 4.0
DISC = Footprint(RADIUS, 0.0, np.inf)


def centres(area, cell):
    rows, columns = np.mgrid[0 : round(area.height / cell), 0 : round(area.width / cell)]
    return area.to_world((np.column_stack([columns.ravel(), rows.ravel()]) + 0.5) * cell)


def along(corners, step):
    line = shapely.segmentize(shapely.LineString(corners), step)
    return shapely.get_coordinates(line)


def flown(grid, track, z=-5.0, soundings=NO_SOUNDINGS):
    sweep = Sweep()
    for x, y in np.asarray(track, float).tolist():
        sweep = cover(grid, sweep, AT_REST._replace(position=(x, y, z)), soundings)
    return grid, sweep


def passes(grid, track, **keys):
    return passes_so_far(*flown(grid, track, **keys)).ravel()


def walled(walls, cell, area=AREA, footprint=DISC):
    sight = new_sight(segments(walls).reshape(-1, 4), 1.05 * RADIUS)
    return empty_grid(area, cell, footprint, sight=sight)


def in_sight(points, eyes, walls):
    shapely.prepare(walls)
    point, eye = np.nonzero(np.linalg.norm(points[:, None] - eyes, axis=2) <= RADIUS)
    is_clear = ~shapely.intersects(
        walls, shapely.linestrings(np.stack([points[point], eyes[eye]], axis=1))
    )
    return np.bincount(point, is_clear, len(points)) > 0


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("step", [0.02, 100])
def test_the_disc_sees_what_is_in_line_of_sight(seed, step):
    random = np.random.default_rng(seed)
    area = Rectangle(20, 12, tuple(random.uniform(-1e3, 1e3, 2)), random.uniform(-3, 3))
    piles = shapely.points(area.to_world(random.uniform(0, (20, 12), (5, 2))))
    fences = area.to_world(random.uniform(0, (20, 12), (4, 2))).reshape(2, 2, 2)
    walls = shapely.MultiLineString(
        [*shapely.boundary(shapely.buffer(piles, 0.5, quad_segs=4)), *fences]
    )
    corners, points = area.to_world(random.uniform(0, (20, 12), (3, 2))), centres(area, 0.5)

    seen = passes(walled(walls, 0.5, area), along(corners, step)) > 0
    expected = in_sight(points, along(corners, 0.1), walls)
    assert not expected[
        shapely.dwithin(shapely.points(points), shapely.LineString(corners), 4)
    ].all()
    assert (expected & ~seen).sum() <= 0.01 * expected.sum()
    assert in_sight(points[seen & ~expected], along(corners, 0.002), walls).all()


@pytest.mark.parametrize("cell", [0.1, 0.5])
def test_a_strip_behind_a_thin_wall_is_not_seen(cell):
    wall = shapely.MultiLineString([[(-9, 3), (29, 3)]])
    north = centres(AREA, cell)[:, 1]
    seen = passes(walled(wall, cell), along([(-5, 4.5), (25, 4.5)], 0.02))
    assert np.array_equal(seen, (north > 3) & (north < 8.5))


def test_ground_that_comes_out_of_a_piles_shadow_counts_once_a_pass():
    piles = shapely.buffer(shapely.points([(x, 7) for x in range(2, 20, 3)]), 0.3)
    walls, points = shapely.multilinestrings(shapely.boundary(piles)), centres(AREA, 0.25)
    is_open = ~shapely.intersects_xy(shapely.union_all(piles), *points.T)
    is_near = is_open & (abs(points[:, 1] - 6) < 3)
    there, back = along([(-9, 6), (29, 6)], 0.02), along([(29, 6), (-9, 6)], 0.02)
    assert set(passes(walled(walls, 0.25), there)[is_near]) == {1}
    assert set(passes(walled(walls, 0.25), [*there, *back])[is_near]) == {2}


def test_looking_at_the_grid_does_not_alter_it():
    walls = shapely.MultiLineString([shapely.Point(10, 7).buffer(0.5).boundary])
    track, grid, sweep = along([(0, 6), (20, 6)], 0.05), walled(walls, 0.5), Sweep()
    for x, y in track.tolist():
        sweep = cover(grid, sweep, AT_REST._replace(position=(x, y, -5.0)), NO_SOUNDINGS)
        looked = passes_so_far(grid, sweep)
    assert np.array_equal(looked.ravel(), passes(walled(walls, 0.5), track))


def test_a_track_from_far_outside_is_quick_and_still_hidden():
    wall = shapely.MultiLineString([[(-9, 3), (29, 3)]])
    north = centres(AREA, 0.5)[:, 1]
    seen = passes(walled(wall, 0.5), [(1e12, 1e9), (-1e9, 4.5), (1e9, 4.5)])
    assert np.array_equal(seen, (north > 3) & (north < 8.5))


def ridge(crest):
    """Along north = 8, with sides of five in one down to a bed at -8."""
    bounds = (-20.0, -20.0, 40.0, 30.0)
    _, north = sample_points(bounds, (501, 61))
    return Chart(np.maximum(crest - 5 * abs(north - 8), -8.0), bounds)


@pytest.mark.parametrize(
    ("crest", "z", "altitude", "edge"),
    [
        (-5.5, -5.0, np.nan, 10.0),  # lower than the vehicle
        (-2.5, -5.0, np.nan, 7.5),
        (2.5, -0.2, np.nan, 7.46),
        (2.5, 3.0, np.nan, 7.5),  # dry, whatever the vehicle believes of its depth
        (-2.5, -9.0, 3.0, 7.5),  # the tide has risen 4 m
    ],
)
def test_the_disc_sees_neither_high_ground_nor_behind_it(crest, z, altitude, edge):
    sight = new_sight(relief=relief_of(ridge(crest), 1.05 * RADIUS, altitude))
    seen = passes(empty_grid(AREA, 0.1, DISC, sight=sight), [(-5, 6), (25, 6)], z=z)
    north = centres(AREA, 0.1)[:, 1]
    assert np.array_equal(seen, (north > 2) & (north < edge))


def test_a_plateau_is_seen_once_the_vehicle_has_risen_above_it():
    bounds = (-20.0, -20.0, 40.0, 30.0)
    east, _ = sample_points(bounds, (11, 601))
    relief = relief_of(Chart(np.where(east > 10, -4.0, -8.0), bounds), 1.05 * RADIUS)
    grid, sweep = flown(empty_grid(AREA, 0.5, DISC, sight=new_sight(relief=relief)), [(9, 6)])
    assert not grid.passes[:, 20:].any()
    for x in (9.0, 9.2):
        sweep = cover(grid, sweep, AT_REST._replace(position=(x, 6.0, -3.0)), NO_SOUNDINGS)
    assert (grid.passes[8:16, 20:25] == 1).all()


def test_a_fan_marks_nothing_behind_a_wall_whatever_its_soundings_say():
    """As when the vehicle is not where it believes, or a wide ping brushes past a pile."""
    fan = np.array([(0, left, -3) for left in np.linspace(-4, 4, 9)], np.float32)
    walls = shapely.MultiLineString([[(0, 3), (20, 3.5)], shapely.box(10.07, 7, 11, 8).boundary])
    grid, points = walled(walls, 0.1, footprint=Footprint(0.0, 0.42, np.inf)), centres(AREA, 0.1)
    eye = np.array([[10.0, 6.0]])
    seen = passes(grid, eye, soundings=fan) > 0
    east, north = (points - eye).T
    in_ping = (abs(east) < 0.21 * np.hypot(north, 3)) & (abs(north) < 4)
    near = np.hypot(east, north) < RADIUS
    assert np.array_equal(seen[near], (in_ping & in_sight(points, eye, walls))[near])


@pytest.mark.parametrize("sonar", ["disc", "multibeam"])
def test_a_missions_grid_knows_its_walls(sonar):
    slot = "[[0,0],[20,0],[20,12],[0,12],[0,3.1],[19,3.1],[19,2.9],[0,2.9]]"
    keys = [f"area.boundary={slot}", f"sonar={{type: {sonar}, beam_width_deg: 5}}"]
    swath = Setup(SurveySettings.load("basic", keys)).swath
    fan = np.array([(0, left, -3) for left in np.linspace(-5, 5, 9)], np.float32)
    soundings = NO_SOUNDINGS if sonar == "disc" else fan
    track = along([(1, 4.5), (12, 4.5)], 0.1)
    values = swath.coverage_map(*flown(swath.empty_grid(), track, soundings=soundings)).values
    assert not values[:6].any()
    assert (values[6:18, 2:24] == 100).all()
