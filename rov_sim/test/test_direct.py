import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose
from scipy.integrate import trapezoid

from rov_common.io.files import examples
from rov_sim.direct import fly
from rov_sim.mission import Mission
from rov_sim.simulation import Simulation

CURRENT = "current.velocity=[0,0.3,0]"
BLUEROV = ("vehicle=bluerov2_heavy", "cruise_speed=0.5")


def flown(*overrides):
    return fly(Mission.load("basic", overrides))


@pytest.mark.parametrize("turn", ["square", "round"])
@pytest.mark.parametrize("vehicle", [(), BLUEROV], ids=["box150", "bluerov2_heavy"])
@pytest.mark.parametrize(("water", "rms", "peak"), [((), 0.02, 0.10), ((CURRENT,), 0.04, 0.17)])
def test_both_vehicles_hold_their_lanes(vehicle, turn, water, rms, peak):
    result = flown(*vehicle, *water, f"turn={turn}")
    summary = result.summary
    assert (summary.outcome, summary.coverage, summary.warnings) == ("completed", 1, [])
    assert summary.cross_track_rms_m <= rms
    assert summary.cross_track_peak_m <= peak
    assert summary.speed_peak_m_s <= 1.1 * result.mission.cruise_speed
    assert summary.depth_error_peak_m < 0.1


@pytest.mark.parametrize(("lanes", "metres", "seconds"), [("edge", 136, 150), ("centred", 88, 100)])
def test_basic_is_flown_in_time(lanes, metres, seconds):
    summary = flown(f"lanes={lanes}").summary
    assert (summary.planned_distance_m, summary.coverage) == (metres, 1)
    assert metres < summary.duration_s <= seconds


@pytest.mark.parametrize("heading", [0.7, np.pi, -np.pi / 2, 4.0])
def test_a_turned_and_shifted_area_is_flown_alike(heading):
    plain, moved = flown(), flown(f"heading={heading}", "origin=[512345.6,5432109.8]")
    assert moved.summary.coverage == 1
    assert_allclose(moved.column("cross_track_m"), plain.column("cross_track_m"), atol=1e-5)
    turned = np.abs(np.diff(np.unwrap(moved.column("yaw_rad")))).sum()
    assert turned < 1.2 * 4 * np.pi / 2


# In fresh water its lift thrusters idle in their dead band, and the peak of the rocking is chaotic.
AT_SEA = (*BLUEROV, "water_density=1025")


@pytest.mark.parametrize("overrides", [(), (CURRENT,), AT_SEA, (*AT_SEA, CURRENT)])
def test_halving_the_step_changes_no_figure(overrides):
    coarse, fine = flown(*overrides).summary, flown(*overrides, "timestep=0.005").summary
    for key, value in vars(coarse).items():
        if isinstance(value, float):
            assert getattr(fine, key) == pytest.approx(value, rel=0.02, abs=1e-3), key


def test_a_vehicle_in_frd_and_in_flu_gives_the_same_run():
    signs = [(1, -1), (1, 1), (-1, -1), (-1, 1)]
    flu = ["vehicle.frame=flu", "vehicle.centre_of_buoyancy=[0,0,0.02]"]
    for i, (x, y) in enumerate(signs):
        level = f"position: [{0.156 * x}, {0.111 * y}, 0], direction: [{x}, {-y}, 0]"
        upright = f"position: [{0.12 * x}, {0.218 * y}, 0], direction: [0, 0, 1]"
        flu.append(f"vehicle.thrusters.{i}={{{level}, model: t200}}")
        flu.append(f"vehicle.thrusters.{i + 4}={{{upright}, model: t200}}")
    assert_allclose(flown(*BLUEROV, CURRENT, *flu).track, flown(*BLUEROV, CURRENT).track, atol=1e-9)


@pytest.mark.parametrize(
    "overrides",
    [
        ("accept_radius=1.5", "lookahead=4", CURRENT),
        ("turn=round", "lane_spacing=0.5", "area_width=5", "area_height=4", "accept_radius=1"),
        ("current.velocity=[0.3,1.7,0]", "lane_spacing=1", "timeout_seconds=60"),
    ],
)
def test_the_figures_agree_with_shapely_on_the_track(overrides):
    result = flown(*overrides, "swath_width=3", "grid_resolution=0.1", "control_period=0.1")
    summary, points = result.summary, result.track[:, 1:3]
    distance = shapely.distance(
        shapely.points(points), shapely.LineString(result.scenario.plan.outbound.points)
    )
    assert_allclose(np.abs(result.column("cross_track_m")), distance, atol=1e-9)
    assert summary.cross_track_rms_m == pytest.approx(np.sqrt(np.mean(distance**2)))
    assert summary.cross_track_peak_m == pytest.approx(distance.max())

    track, area = shapely.LineString(points), shapely.Polygon(result.scenario.site.extent.outline)
    assert summary.distance_m == pytest.approx(track.length)
    covered = track.buffer(1.5).intersection(area).area / area.area
    assert summary.coverage == pytest.approx(covered, abs=0.01)


def test_energy_is_the_thrusters_power_over_time():
    result = flown()
    curve = result.mission.vehicle.thrust_curves[0].forward
    full = 7.5 * curve.force[-1]
    watts = full * (np.abs(result.track[:, 9:] / curve.force[-1]) ** 1.5).sum(axis=1)
    expected = trapezoid(watts, result.column("time_s")) / 3600
    assert result.summary.energy_wh == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("period", [0.02, 0.03, 0.1])
def test_the_track_has_ten_rows_a_second_and_ends_with_the_run(period):
    result = flown(f"control_period={period}")
    times = result.column("time_s")
    assert (times[0], times[-1]) == (0, result.summary.duration_s)
    assert 0 < np.diff(times).min() <= np.diff(times).max() < 0.1 + 1e-9


def test_looking_at_a_run_does_not_change_it():
    simulation = Simulation(Mission.load("basic", ["swath_width=3"]))
    while not simulation.done:
        simulation.advance(until=simulation.time + 0.35)
        piecewise = simulation.result()
    assert piecewise.summary == flown("swath_width=3").summary


def test_a_speed_beyond_the_vehicle_is_said_and_the_lane_is_still_held():
    summary = flown("vehicle=bluerov2_heavy", "cruise_speed=2").summary
    assert summary.outcome == "completed"
    assert summary.cross_track_peak_m < 0.1
    assert "cannot hold a cruise_speed of 2 m/s" in summary.warnings[0]
    assert "did not hold the cruise_speed" in summary.warnings[1]


def test_a_speed_lost_to_a_given_limit_is_said():
    (warning,) = flown("controller.max_force=400").summary.warnings
    assert "it made 0.71 m/s" in warning


def test_a_current_that_drags_the_vehicle_down_ends_on_the_seabed():
    summary = flown("current.velocity=[0,0,-2]").summary
    assert summary.outcome == "grounded"
    assert "did not hold the target_depth" in summary.warnings[-1]


def test_cutting_corners_does_not_cost_speed_on_the_lanes():
    result = flown("accept_radius=1.5", "area_width=200")
    mid_lane = np.abs(result.column("x_m") - 100) < 50
    assert_allclose(result.column("speed_m_s")[mid_lane], 1, atol=0.002)


def test_a_wide_radius_skips_no_leg():
    assert flown("accept_radius=15").column("x_m").max() > 36


def test_lanes_too_far_apart_are_said_even_if_the_grid_cannot_show_it():
    (warning,) = flown("swath_width=7.6").summary.warnings
    assert "strips 0.4 m wide" in warning


def test_a_capsize_is_said():
    summary = flown("vehicle=bluerov2", "current.velocity=[0,0.05,0]").summary
    assert "cannot drive pitch" in summary.warnings[0]
    assert "did not stay level" in summary.warnings[-1]


@pytest.mark.parametrize("vehicle", sorted(examples("vehicles")))
def test_every_shipped_vehicle_surveys_in_a_cross_current(vehicle):
    result = flown(f"vehicle={vehicle}", "cruise_speed=0.4", "current.velocity=[0,0.15,0]")
    summary = result.summary
    assert (summary.outcome, summary.coverage, summary.warnings) == ("completed", 1, [])
    assert summary.tilt_peak_deg < 15
    assert summary.cross_track_peak_m < 0.3
    crab = np.arctan2(-0.15, 0.4) if vehicle in ("three_thruster", "four_thruster") else 0
    mid_lane = np.argmax(result.column("x_m") > 35)
    assert result.column("yaw_rad")[mid_lane] == pytest.approx(crab, abs=0.03)


@pytest.mark.parametrize("dead", range(8))
@pytest.mark.parametrize("told", ["everyone", "only the allocator"])
def test_bluerov2_heavy_finishes_with_any_one_thruster_dead(dead, told):
    overrides = [*BLUEROV, *[f"vehicle.thrusters.{dead}.health=0"] * (told == "everyone")]
    simulation = Simulation(Mission.load("basic", overrides))
    simulation._allocator.set_health(simulation._allocator.names[dead], 0)
    simulation._loop.set(simulation._parameters._replace(drive=simulation._allocator.drive))
    while not simulation.done:
        simulation.advance()
    result = simulation.result()
    assert (result.summary.outcome, result.summary.coverage) == ("completed", 1)
    assert result.summary.cross_track_peak_m < 0.1
    assert not result.track[:, 9 + dead].any()


def test_a_frame_that_is_nearly_flat_is_not_stalled_by_its_pitch():
    lower = [f"vehicle.thrusters.{i}.position.2={-0.03 - 0.002 * (i > 1)}" for i in range(4)]
    summary = flown("vehicle=bluerov2", "cruise_speed=0.3", *lower).summary
    assert (summary.outcome, summary.warnings) == ("completed", [])


def test_a_run_stops_at_its_timeout():
    summary = flown("timeout_seconds=10").summary
    assert (summary.outcome, summary.duration_s) == ("timeout", 10)


def test_diverging_physics_ends_the_run():
    stiff = "vehicle.hydrodynamics.linear_damping=[10,10,10,500,500,500]"
    summary = flown(*BLUEROV, CURRENT, stiff).summary
    assert summary.outcome == "unstable"
    assert "timestep" in summary.message


@pytest.mark.parametrize("seed", range(30))
def test_the_gains_rule_flies_other_hulls(seed):
    random = np.random.default_rng(seed)
    size, thrust = random.uniform(0.8, 4), random.uniform(0.6, 2)
    vehicle = Mission.load("basic", BLUEROV).vehicle
    water = vehicle.hydrodynamics

    def scaled(values, first, second):
        return (
            values * np.repeat([size**first, size**second], 3) * random.uniform(0.6, 1.6, 6)
        ).tolist()

    changes = {
        "frame": "flu",
        "mass": 13.5 * size**3,
        "volume": 0.0135 * size**3 * random.uniform(0.98, 1.04),
        "size": [side * size for side in vehicle.size],
        "inertia": "",
        "centre_of_buoyancy": [0, 0, 0.02 * size],
        "hydrodynamics.added_mass": scaled(water.added_mass, 3, 5),
        "hydrodynamics.quadratic_damping": scaled(water.quadratic_damping, 2, 5),
    }
    lag = random.uniform(0, 0.3)
    for i, thruster in enumerate(vehicle.thrusters):
        changes[f"thrusters.{i}"] = {
            "position": [size * each for each in thruster.position],
            "direction": list(thruster.direction),
            "max_forward": 45 * size**2 * thrust,
            "lag": lag,
        }
    overrides = [f"vehicle.{key}={value}" for key, value in changes.items()]
    summary = flown(
        BLUEROV[0], "cruise_speed=", "current.velocity=[0.05,0.1,0]", *overrides
    ).summary
    assert (summary.outcome, summary.coverage) == ("completed", 1)
    assert [text for text in summary.warnings if "sinks if power is lost" not in text] == []
    assert summary.tilt_peak_deg < 5
    assert summary.cross_track_rms_m <= 0.04
    assert summary.cross_track_peak_m <= 0.17
