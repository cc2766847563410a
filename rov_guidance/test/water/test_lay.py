"""The taut tether, against closed forms and shortest ways found by SciPy."""

import numpy as np
import pytest
import shapely
from scipy.sparse.csgraph import dijkstra

from rov_guidance.water.lay import follow, line_of, new_lay
from rov_guidance.water.slits import along_lanes, away_from, slit
from rov_guidance.water.water import Water

PILE = shapely.box(9, -1, 11, 1).boundary
ORIGIN = np.zeros((1, 2))
ROUND = np.array([[10, -4], [15, 0], [10, 4], [5, 0]], float)


def piled_water(seed, count=8):
    corners = np.random.default_rng(seed).uniform(4, 52, (count, 2))
    piles = shapely.union_all(shapely.box(*corners.T, *(corners + 3).T))
    return max(shapely.get_parts(shapely.box(0, 0, 60, 60) - piles), key=lambda part: part.area)


def shortest(shape, start, end):
    nodes = np.vstack([start, end, shapely.get_coordinates(shape)])
    lines = shapely.linestrings([[a, b] for a in nodes for b in nodes]).reshape(len(nodes), -1)
    shapely.prepare(roomy := shape.buffer(1e-6))
    return dijkstra(np.where(shapely.covers(roomy, lines), shapely.length(lines), 0), indices=0)[1]


def test_it_bends_round_the_side_that_the_vehicle_passed():
    lay = new_lay(PILE, ORIGIN)
    lengths, crossing = follow(lay, np.array([[10.0, -4], [20, 0], [20, 5]]))
    assert line_of(lay) == pytest.approx(np.array([[0, 0], [9, -1], [11, -1], [20, 5]]), abs=1e-6)
    assert lengths[-1] == pytest.approx(np.hypot(9, 1) + 2 + np.hypot(9, 6))
    assert crossing == -1


def test_once_round_a_pile_it_crosses_itself_and_unwinds_the_way_that_it_came():
    lay, route = new_lay(PILE, ORIGIN), np.vstack([ROUND, ROUND])
    assert follow(lay, route).crossing == 4
    assert len(line_of(lay)) == 2 + 8
    follow(lay, np.vstack([route[::-1], ORIGIN]))
    assert len(line_of(lay)) == 2


@pytest.mark.parametrize("seed", range(6))
def test_any_wander_among_piles_in_rows_is_undone_by_its_reverse(seed):
    """Corners exactly in line are where such a method goes wrong."""
    corners = 10.0 * np.stack(np.meshgrid(range(1, 6), range(1, 6)), -1).reshape(-1, 2)
    walls = shapely.union_all(shapely.box(*corners.T, *(corners + 1).T)).boundary
    steps = np.array([[10, 0], [-10, 0], [0, 10], [0, -10]])
    route = 35 + np.cumsum(steps[np.random.default_rng(seed).integers(4, size=60)], axis=0)
    lay = new_lay(walls, np.array([[35.0, 35.0]]))
    follow(lay, route.astype(float))
    assert not shapely.LineString(line_of(lay)).crosses(
        shapely.polygonize(walls.geoms).buffer(-1e-5)
    )
    follow(lay, np.vstack([route[::-1], [35, 36]]).astype(float))
    assert line_of(lay).tolist() == [[35, 35], [35, 36]]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("is_radial", [True, False])
def test_slit_water_has_no_holes_loses_none_and_gives_the_shortest_ways(seed, is_radial):
    whole, anchor = piled_water(seed), np.array([1.0, 1.0])
    rows = np.column_stack([np.zeros(12), 2.5 + 5 * np.arange(12)])
    shape = slit(whole, away_from(anchor) if is_radial else along_lanes(0.0, anchor, rows, 5.0))
    assert not shape.interiors
    assert shape.area == pytest.approx(whole.area, abs=0.5)
    water = Water(shape)
    for end in map(water.nearest, np.random.default_rng(seed).uniform(0, 60, (2, 2))):
        way = shapely.LineString(water.path(anchor, end))
        assert shape.buffer(1e-5).covers(way)
        assert way.length == pytest.approx(shortest(shape, anchor, end), abs=1e-3)
        assert water.mesh.distances(anchor, end[None]) == pytest.approx([way.length], abs=1e-3)
