import json

import numpy as np
import pytest
import shapely
from pymavlink.dialects.v20 import common as mavlink
from pyproj import Geod

from rov_common import InputError
from rov_guidance.formats.exports import gaps_geojson, plan_geojson, qgc_plan, qgc_warnings
from rov_guidance.formats.outlines import read_outline
from rov_guidance.planner.lawnmower import plan_lawnmower
from rov_guidance.planner.plan import Plan
from rov_guidance.site.frame import LocalFrame
from rov_guidance.site.geometry import Rectangle

GEOD, FRAME = Geod(ellps="WGS84"), LocalFrame(60, 5)
AT_DEPTH = {"depth": -4.0, "altitude": None, "surfaces": False}
AREA = shapely.box(0, 0, 60, 40, ccw=False) - shapely.box(10, 11, 16, 17)


def lanes(count, turn="round"):
    return plan_lawnmower(Rectangle(60, 40, (0, 0), 0), 5.0 * np.arange(count), turn)


def waypoints(text):
    items = json.loads(text)["mission"]["items"]
    return [item for item in items if item["command"] == mavlink.MAV_CMD_NAV_WAYPOINT]


def route(text):
    return FRAME.to_local(np.array([item["params"][5:3:-1] for item in waypoints(text)]))


@pytest.mark.parametrize("frame", [FRAME, LocalFrame(-17, 179.9998)])
def test_geojson_has_true_sizes_right_handed_rings_and_no_edge_round_the_world(frame, tmp_path):
    text = plan_geojson(lanes(3, "square"), AREA, frame)
    features = json.loads(text)["features"]
    area, *legs = (shapely.geometry.shape(feature["geometry"]) for feature in features)
    assert GEOD.geometry_area_perimeter(area)[0] == pytest.approx(2364, rel=1e-4)
    assert [GEOD.geometry_length(leg) for leg in legs] == pytest.approx(
        [60, 5, 60, 5, 60], abs=0.01
    )
    assert [each["properties"]["kind"] for each in features[:3]] == ["area", "lane", "turn"]
    assert max(shape.length for shape in [area, *legs]) < 0.01
    assert np.abs(shapely.get_coordinates([area, *legs])).max() <= 180
    (tmp_path / "plan.geojson").write_text(text)
    assert (read_outline(tmp_path / "plan.geojson", frame=frame).area ^ AREA).area < 0.3


def test_each_gap_carries_its_area():
    gaps = json.loads(gaps_geojson([shapely.box(0, 0, 2, 3), AREA], FRAME))["features"]
    assert [gap["properties"]["area_m2"] for gap in gaps] == [6, 2364]
    assert json.loads(gaps_geojson([], FRAME))["features"] == []


def test_a_plan_is_a_submarines_with_a_speed_and_negative_depths():
    text = qgc_plan(lanes(2, "square"), FRAME, 0.6, **AT_DEPTH)
    mission = json.loads(text)["mission"]
    assert mission["vehicleType"] == mavlink.MAV_TYPE_SUBMARINE
    assert mission["firmwareType"] == mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA
    (speed,) = (item for item in mission["items"] if item not in waypoints(text))
    assert (speed["command"], speed["params"][1]) == (mavlink.MAV_CMD_DO_CHANGE_SPEED, 0.6)
    levels = {(item["frame"], item["params"][6]) for item in waypoints(text)}
    assert levels == {(mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT, -4)}
    assert route(text) == pytest.approx(np.array([[0, 0], [60, 0], [60, 5], [0, 5]]), abs=0.002)
    assert qgc_warnings(text) == []


def test_from_a_launch_point_it_dives_and_rises_straight():
    loop = Plan(np.array([[0.0, 0], [9, 0], [0, 0]]), ["start", "transit", "transit"])
    text = qgc_plan(loop, FRAME, 0.6, depth=None, altitude=3, surfaces=True)
    surface = (mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT, -0.1)
    bed = (mavlink.MAV_FRAME_GLOBAL_TERRAIN_ALT, 3)
    levels = [(item["frame"], item["params"][6]) for item in waypoints(text)]
    assert levels == [surface, bed, bed, bed, surface]
    assert route(text)[:, 0] == pytest.approx([0, 0, 9, 0, 0], abs=0.002)


@pytest.mark.parametrize(("count", "stray", "fits"), [(9, 0.05, 1), (100, 0.2, 1), (200, 0.05, 0)])
def test_round_turns_are_thinned_to_fit_or_else_there_is_a_warning(count, stray, fits):
    plan = lanes(count)
    text = qgc_plan(plan, FRAME, 0.6, **AT_DEPTH)
    assert len(route(text)) < len(plan.points) / 4
    assert shapely.LineString(route(text)).distance(shapely.points(plan.points)).max() <= stray
    assert (len(route(text)) <= 700) == (not qgc_warnings(text)) == fits


def test_thinning_does_not_cut_into_a_keep_out():
    pile = shapely.Point(60, 2.5).buffer(2.49)
    text = qgc_plan(lanes(2), FRAME, 0.6, keep_out=pile, **AT_DEPTH)
    assert not shapely.LineString(route(text)).intersects(pile)


@pytest.mark.parametrize("fence", [AREA, AREA | shapely.box(70, 0, 80, 9)])
def test_fences_read_back_as_the_same_free_water(fence, tmp_path):
    keep_out = shapely.Point(30, 20).buffer(5, quad_segs=32) | (
        shapely.box(40, 10, 50, 20) - shapely.box(43, 13, 47, 17)
    )
    text = qgc_plan(lanes(2), FRAME, 0.6, fence=fence, keep_out=keep_out, **AT_DEPTH)
    assert [each["circle"]["radius"] for each in json.loads(text)["geoFence"]["circles"]] == [5]
    (tmp_path / "out.plan").write_text(text)
    back = read_outline(tmp_path / "out.plan", frame=FRAME)
    free = (back.fence - back.keep_out) ^ (fence - keep_out)
    assert free.area < 0.3


def test_a_depth_above_the_surface_is_refused():
    with pytest.raises(InputError, match="below the surface"):
        qgc_plan(lanes(2), FRAME, 0.6, depth=4, altitude=None, surfaces=False)
