import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from rov_common.frames import AT_REST, roll_pitch_of
from rov_common.outcome import Outcome
from rov_common.vehicle.hull import drag
from rov_sim.plant.plant import Plant
from rov_sim.scenario import Scenario

NO_LAG = [f"vehicle.thrusters.{i}.lag=0" for i in range(8)]
NO_DRAG = [f"vehicle.hydrodynamics.{k}_damping=[0,0,0,0,0,0]" for k in ("linear", "quadratic")]
NEUTRAL = ["vehicle.volume=0.0135", "vehicle.centre_of_buoyancy=[0,0,0]"]
DEEP = ["target_depth=-50", "seabed.depth=-100"]
MASS = np.array([19.86, 20.62, 32.18, 0.449, 0.365, 0.592])  # rigid and added


class Rig(Plant):
    def __init__(self, *overrides, vehicle="bluerov2_heavy"):
        scenario = Scenario.load("basic", [f"vehicle={vehicle}", *overrides])
        self.mission = scenario.resolved
        start = AT_REST._replace(position=(0, 0, self.mission.target_depth))
        super().__init__(self.mission.vehicle, scenario.build_world(), start)

    def run(self, seconds, thrust=(0,) * 8):
        return self.advance(np.array(thrust, float), round(seconds / self.mission.timestep))

    def push(self, seconds, wrench):
        return self.run(seconds, np.linalg.pinv(self.mission.vehicle.thruster_matrix) @ wrench)

    def tilt(self, axes, degrees):
        self.data.qpos[3:] = np.roll(Rotation.from_euler(axes, degrees, degrees=True).as_quat(), 1)

    @property
    def twist(self):
        return np.array([*self.motion.velocity, *self.motion.spin])


@pytest.mark.parametrize("step", [0.001, 0.005, 0.02])
def test_added_mass_is_stable_at_any_step(step):
    rig = Rig(*NO_LAG, *NO_DRAG, *NEUTRAL, f"timestep={step}")
    rig.push(2.0, [0, 0, 10, 0, 0, 0])
    assert rig.twist[2] / 2.0 == pytest.approx(10 / 32.18, rel=1e-6)


@pytest.mark.parametrize("yaw", [0, 45])
@pytest.mark.parametrize(("axis", "acceleration"), [(0, 0.504), (1, 0.485)])
def test_added_mass_is_per_axis(yaw, axis, acceleration):
    rig = Rig(*NO_LAG, *NO_DRAG, *NEUTRAL)
    rig.tilt("z", yaw)
    rig.push(0.5, 10 * np.eye(6)[axis])
    assert_allclose(rig.twist / 0.5, acceleration * np.eye(6)[axis], atol=6e-4)


def test_the_munk_moment_turns_the_hull_broadside():
    rig = Rig(*NO_DRAG, *NEUTRAL, "timestep=0.001")
    rig.data.qvel[:2] = 0.5, 0.1
    rig.run(0.001)
    assert MASS[5] * rig.twist[5] / 0.001 == pytest.approx(-(7.12 - 6.36) * 0.5 * 0.1, rel=1e-4)


def test_a_coast_keeps_its_energy():
    rig = Rig(*NO_DRAG, *NEUTRAL, *DEEP)
    rig.data.qvel = 0.5, 0.1, 0.05, 0.2, -0.1, 0.3
    before = MASS @ rig.twist**2
    rig.run(60)
    assert MASS @ rig.twist**2 == pytest.approx(before, rel=2e-3)


@pytest.mark.parametrize(("tilt", "drift"), [(0, 0.05), (5, 0.2)])
def test_a_buoyant_hull_settles_at_the_surface_and_bobbing_makes_no_thrust(tilt, drift):
    rig = Rig(f"vehicle.volume={0.0135 + 2 / 9810}", "target_depth=-1")
    rig.tilt("xy", [tilt, tilt])  # tilted, it glides a little as it rises
    rig.run(120)
    x, y, z = rig.motion.position
    emerged = 2 / (13.5 * 9.81 + 2)
    assert z + 0.02 == pytest.approx(0.38 * (emerged - 0.5), abs=1e-3)
    assert np.hypot(x, y) < drift
    assert np.hypot(*rig.data.qvel[:2]) < 1e-3


def test_buoyancy_rights_a_roll():
    rig = Rig(*NO_DRAG, "timestep=0.001")
    rig.tilt("x", 10)
    rig.run(0.001)
    expected = -0.0134 * 9810 * 0.02 * np.sin(np.radians(10))
    assert MASS[3] * rig.twist[3] / 0.001 == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("thruster", range(8))
def test_each_thruster_gives_its_column_of_b(thruster):
    rig = Rig(*NO_LAG, *NO_DRAG, *NEUTRAL, "timestep=0.001")
    rig.tilt("xyz", [20, -30, 70])
    rig.run(0.001, 10 * np.eye(8)[thruster])
    column = rig.mission.vehicle.thruster_matrix[:, thruster]
    assert_allclose(MASS * rig.twist / 0.001, 10 * column, atol=1e-3)


def test_thrust_lags_and_stops_at_its_limits():
    rig = Rig()
    rig.run(0.1, [1000, -1000, 10, 0, 0, 0, 0, 0])
    assert_allclose(
        rig.thrusters.thrust[:3], np.array([51.4, -39.9, 10]) * (1 - np.exp(-1)), rtol=1e-3
    )


@pytest.mark.parametrize("vehicle", ["bluerov2_heavy", "box150"])
def test_an_upwelling_cannot_lift_the_hull_into_the_air(vehicle):
    rig = Rig("target_depth=-1", "current.velocity=[0,0,1.5]", vehicle=vehicle)
    rig.run(20)
    assert abs(rig.motion.position[2]) < 0.2


def test_thrusters_cannot_lift_the_hull_into_the_air():
    rig = Rig("target_depth=-1")
    rig.run(20, [0, 0, 0, 0, 51, 51, 51, 51])
    assert abs(rig.motion.position[2]) < 0.1


@pytest.mark.parametrize("yaw", [0, 37, 90, 200])
@pytest.mark.parametrize(("vehicle", "volume"), [("bluerov2_heavy", 0.0135), ("box150", 0.15)])
def test_an_unpowered_hull_drifts_with_the_current(vehicle, volume, yaw):
    rig = Rig(f"vehicle.volume={volume}", "current.velocity=[0,0.3,0]", vehicle=vehicle)
    rig.tilt("z", yaw)
    rig.run(300)
    assert_allclose(rig.data.qvel[:3], [0, 0.3, 0], atol=2e-3)


@pytest.mark.parametrize(("axis", "force", "speed"), [(0, 85, 0.72), (1, 85, 0.63), (2, 120, 0.71)])
def test_steady_speeds_meet_the_pool_trials(axis, force, speed):
    rig = Rig(*DEEP, *NEUTRAL)
    rig.push(3, force * np.eye(6)[axis])
    assert rig.twist[axis] == pytest.approx(speed, rel=0.05)


@pytest.mark.parametrize(("axis", "newtons"), [(0, 799), (1, 924), (2, 1175)])
def test_box150_has_its_stated_drag(axis, newtons):
    rig = Rig("vehicle.volume=0.15", "vehicle.centre_of_buoyancy=[0,0,0]", *DEEP, vehicle="box150")
    rig.push(2, newtons * np.eye(6)[axis])
    assert rig.twist[axis] == pytest.approx(1, rel=2e-3)


@pytest.mark.parametrize("axis", range(6))
def test_the_controllers_likeness_of_an_ellipsoid_is_mujocos_along_each_axis(axis):
    rig = Rig("vehicle.size=[0.5,0.9,0.7]", vehicle="box150")
    rig.data.qvel = rate = 0.8 * np.eye(6)[axis]
    mujoco.mj_forward(rig.model, rig.data)
    likeness = drag(rig.body.hull, tuple(rate[:3]), tuple(rate[3:]))
    assert_allclose(np.ravel(likeness), rig.data.qfrc_fluid, rtol=1e-3, atol=1e-9)


def fossen_in_ned(_, state, command, current):
    """The textbook's matrix form, in its own frames and from the published figures."""

    def coriolis(mass, nu):
        p, h = np.cross(np.eye(3), (mass * nu)[:3]), np.cross(np.eye(3), (mass * nu)[3:])
        return -np.block([[np.zeros((3, 3)), p], [p, h]])

    rigid = np.array([13.5, 13.5, 13.5, 0.26, 0.23, 0.37])
    added = np.array([6.36, 7.12, 18.68, 0.189, 0.135, 0.222])
    linear, quadratic = np.array([[13.7, 0, 33, 0, 0.8, 0], [141, 217, 190, 1.19, 0.47, 1.5]])
    signs, c = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]), np.sqrt(0.5)
    arms = [(0.156 * x, 0.111 * y, 0) for x, y in signs]
    arms += [(0.12 * x, 0.218 * y, 0) for x, y in signs]
    axes = np.array([(c * x, -c * y, 0) for x, y in signs] + [(0, 0, -1)] * 4)

    quat, nu, thrust = state[3:7], state[7:13], state[13:]
    rotation = Rotation.from_quat(quat).as_matrix()
    down, flow = rotation[2], np.append(rotation.T @ current, np.zeros(3))
    relative, flow_rate = nu - flow, np.append(-np.cross(nu[3:], flow[:3]), np.zeros(3))
    buoyancy = 0.0134 * 9810
    tau = thrust @ np.hstack([axes, np.cross(arms, axes)])
    tau += np.append((13.5 * 9.81 - buoyancy) * down, np.cross([0, 0, -0.02], -buoyancy * down))
    tau -= coriolis(rigid, nu) @ nu + coriolis(added, relative) @ relative - added * flow_rate
    tau -= (linear + quadratic * np.abs(relative)) * relative
    quat_rate = np.append(quat[3] * nu[3:] + np.cross(quat[:3], nu[3:]), -quat[:3] @ nu[3:]) / 2
    return np.r_[rotation @ nu[:3], quat_rate, tau / (rigid + added), (command - thrust) / 0.1]


def test_the_fossen_plant_follows_scipy_through_a_manoeuvre_on_all_axes():
    rig, flip = Rig(*DEEP, "current.velocity=[0.2,-0.1,0.05]"), np.array([1, -1, -1])
    state = np.r_[0, 0, 50, 0, 0, 0, 1, np.zeros(14)]
    ours, theirs = [], []
    for command in np.random.default_rng(5).uniform(-39, 51, (12, 8)):
        arguments = (command, np.array([0.2, -0.1, 0.05]) * flip)
        times = np.linspace(0.1, 0.5, 5)
        states = solve_ivp(fossen_in_ned, (0, 0.5), state, t_eval=times, args=arguments, rtol=1e-9)
        for state in states.y.T:
            rig.run(0.1, command)
            ours.append([*rig.motion.position, *rig.twist])
            theirs.append(np.r_[state[:3], state[7:13]] * np.tile(flip, 3))
    ranges = np.ptp(theirs, axis=0)
    assert ranges.min() > 0.3
    assert np.all(np.abs(np.subtract(ours, theirs)).max(axis=0) < 0.01 * ranges)


def test_the_seabed_stops_the_hull_and_bears_its_thrust():
    rig = Rig("seabed.depth=-5.5")
    assert not rig.push(10, [0, 0, -50, 0, 0, 0])
    assert rig.failure()[0] is Outcome.GROUNDED
    assert rig.motion.position[2] == pytest.approx(-5.5 + 0.19, abs=2e-3)
    assert rig.data.qfrc_constraint[2] == pytest.approx(50 + 0.981, rel=1e-3)
    assert_allclose(roll_pitch_of(rig.motion.orientation), 0, atol=1e-6)


def test_an_impact_stops_the_added_mass_too():
    rig = Rig(*NO_DRAG, *NEUTRAL, "seabed.depth=-5.2")
    rig.data.qvel[2], impulse = -0.5, 0.0
    for _ in range(50):
        rig.run(0.01)
        impulse += rig.data.qfrc_constraint[2] * 0.01
    assert impulse == pytest.approx(32.18 * (rig.twist[2] + 0.5), rel=1e-6)
    assert impulse >= 32.18 * 0.49


def test_a_mujoco_warning_is_a_named_outcome_and_leaves_no_file(tmp_path):
    rig = Rig()
    rig.data.qvel[0] = 1e9
    assert not rig.run(0.1)
    outcome, message = rig.failure()
    assert outcome is Outcome.UNSTABLE
    assert "QACC" in message
    assert not list(tmp_path.iterdir())
