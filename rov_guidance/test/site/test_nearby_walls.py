import numpy as np
import pytest
import shapely

from rov_guidance.site.nearby_walls import new_walls, refresh


@pytest.mark.parametrize("count", [0, 1, 64, 3000])
def test_the_list_has_every_wall_in_reach_and_none_far_beyond(count):
    random = np.random.default_rng(count)
    starts = random.uniform(0, 300, (count, 2))
    given = np.hstack([starts, starts + random.standard_cauchy((count, 2))])
    walls = new_walls(given, 20.0)
    assert sorted(walls.segments.tolist()) == sorted(given.tolist())
    lines = shapely.linestrings(walls.segments.reshape(-1, 2, 2))
    for x, y in np.linspace((0, 0), (300, 250), 200).tolist():
        refresh(walls, (x, y, 0.0))
        listed = np.isin(np.arange(count), walls.nearby[: walls.nearby.argmin()])
        distance = shapely.distance(lines, shapely.Point(x, y))
        assert listed[distance <= 20].all()
        assert not listed[distance > 24].any()
