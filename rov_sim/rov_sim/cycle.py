"""One control cycle of the simulated vehicle, in two halves: `act` and `observe`.

Every driver calls these two, so faults, pings, the altimeter and the time limit are wired once.
"""

import math
from typing import NamedTuple

import numpy as np

from rov_common.arrays import Array
from rov_common.compiled import law
from rov_common.frames import AT_REST, Motion
from rov_common.outcome import RunStatus
from rov_common.pointers import Pinned, bind, load, save
from rov_guidance.navigation.estimator import Estimator, EstimatorState
from rov_guidance.navigation.settings import Navigation
from rov_sim.plant.dynamics import sense
from rov_sim.plant.engine import altitude_of
from rov_sim.plant.faults import Timeline, apply_faults, build_timeline
from rov_sim.plant.physics import Physics, advance, read_gauges
from rov_sim.scenario import Scenario
from rov_sim.scoring.score import Gauges, Score, Scoresheet, score_sample
from rov_sim.sensors.estimation import estimate_from_readings
from rov_sim.sensors.sensors import Sensors, measure, new_sensors
from rov_sim.sensors.sonar import Fan, fan_of, ping


class Rig(NamedTuple):
    """The plant with its sensors and its faults: what both halves work on."""

    physics: Physics
    timeline: Timeline
    fan: Fan
    sensors: Sensors
    has_sensors: bool  # if not, the vehicle knows its true motion
    has_altimeter: bool  # an exact one, for a vehicle with no sensors
    thrust: Array  # (n,), N: the command that `act` holds for one cycle
    period_ns: int
    steps_per_cycle: int
    cycles_per_ping: int  # zero if the sonar makes no soundings
    time_limit: float  # s


class Observers(NamedTuple):
    """The filter and the score. In the graph, the estimator and the recorder nodes hold them."""

    estimator: Estimator
    sheet: Scoresheet


class Moment(NamedTuple):
    """How far the plant has been advanced."""

    cycle: int = -1  # the first `act` only brings it to cycle 0
    time: float = 0.0  # s
    damage: int = -1  # the row of the timeline that is in force
    has_failed: bool = False  # `Plant.failure` says how


class Sensed(NamedTuple):
    """What `observe` found. The soundings and the sensors' readings are in the rig's arrays."""

    truth: Motion = AT_REST
    believed: Motion = AT_REST  # the truth, unless a filter was given
    altitude: float = math.nan  # m above the bed, if it was measured
    gauges: Gauges = Gauges()
    has_pinged: bool = False


class Totals(NamedTuple):
    """The running state of the filter and of the score."""

    estimate: EstimatorState = EstimatorState()
    score: Score = Score()


@law
def act(rig: Rig, last: Moment) -> Moment:
    """Apply any fault that is due, and advance the plant by one cycle under `rig.thrust`."""
    cycle = last.cycle + 1
    damage = apply_faults(
        rig.timeline, last.damage, cycle, rig.physics.thrusters, rig.sensors.silent
    )
    has_failed = cycle > 0 and not advance(rig.physics, rig.thrust, rig.steps_per_cycle)
    return Moment(cycle, cycle * rig.period_ns / 1e9, damage, has_failed)


@law
def observe(
    rig: Rig, now: Moment, observers: Observers | None, totals: Totals
) -> tuple[Sensed, Totals]:
    """Read the sensors, ping if it is time to, and pass it all to any filter and score."""
    physics, engine = rig.physics, rig.physics.engine
    truth, altitude, soundings = sense(engine), math.nan, rig.fan.soundings[:0]
    has_pinged = rig.cycles_per_ping > 0 and now.cycle % rig.cycles_per_ping == 0
    if has_pinged:
        ping(engine, physics.walls, rig.fan, truth)
        soundings = rig.fan.soundings[:]
    if rig.has_sensors:
        measure(rig.sensors, engine, now.cycle, truth)
    elif rig.has_altimeter:
        altitude = altitude_of(engine, truth.position)
    gauges, believed = read_gauges(physics.tether.state, physics.battery.state), truth
    if observers is not None:
        estimate, thrust = totals.estimate, physics.thrusters.thrust
        if rig.has_sensors:
            estimate, believed, altitude = estimate_from_readings(
                rig.sensors, observers.estimator, estimate, now.cycle
            )
        score = score_sample(
            observers.sheet, totals.score, now.time, truth, believed, thrust, gauges, soundings
        )
        totals = Totals(estimate, score)
    return Sensed(truth, believed, altitude, gauges, has_pinged), totals


@law
def has_stopped(rig: Rig, now: Moment) -> bool:
    """Whether the plant has failed or its time is up, which `Cycle.check` then puts into words."""
    return now.has_failed or now.time >= rig.time_limit


class Cycle:
    """The plant and the rig of one run. It owns the memory that the rig's arrays look into."""

    def __init__(self, scenario: Scenario, seed: int, time_limit: float) -> None:
        mission = scenario.mission
        self.plant = scenario.build_plant(seed)
        self.rig = Rig(
            physics=self.plant.physics,
            timeline=build_timeline(mission.faults, mission.vehicle, mission.control_period),
            fan=fan_of(mission.sonar_model),
            sensors=new_sensors(mission.navigation or Navigation(), mission.control_period, seed),
            has_sensors=mission.navigation is not None,
            has_altimeter=mission.follows_altimeter and not mission.navigation,
            thrust=np.zeros(len(mission.vehicle.thrusters)),
            period_ns=mission.period_ns,
            steps_per_cycle=mission.steps_per_cycle,
            cycles_per_ping=mission.cycles_per_ping,
            time_limit=time_limit,
        )
        self._names, self._damage = mission.vehicle.thruster_names, -1
        self._known_health = mission.vehicle.health

    def check(self, now: Moment, status: RunStatus) -> None:
        """End a run whose plant has failed, or whose time is up."""
        if now.has_failed and status.running:
            status.end(*self.plant.failure())
        status.check_time(now.time, self.rig.time_limit)

    def health_news(self, now: Moment) -> dict[str, float]:
        """The thrusters whose known health has changed since the last call, for the allocator."""
        if now.damage == self._damage:
            return {}
        before, health = self._known_health, self.rig.timeline.health[now.damage]
        self._damage, self._known_health = now.damage, health
        return {self._names[i]: float(health[i]) for i in np.flatnonzero(health != before)}


_NO_TOTALS = Totals()


@law
def _act_and_observe(rig: Pinned[Rig], moment: Pinned[Moment]) -> tuple[Moment, Sensed]:
    now = act(load(rig), load(moment))
    save(moment, now)
    return now, observe(load(rig), now, None, _NO_TOTALS)[0]


class SteppedCycle(Cycle):
    """A cycle that Python steps, for a driver whose filter, controller and score are elsewhere."""

    def __init__(self, scenario: Scenario, seed: int, time_limit: float) -> None:
        super().__init__(scenario, seed, time_limit)
        self._step = bind(_act_and_observe, Pinned(self.rig), Pinned(Moment()))
        self.step()

    def step(self) -> None:
        """Act on `rig.thrust` and observe, which updates `now` and `sensed`."""
        stepped: tuple[Moment, Sensed] = self._step()
        self.now, self.sensed = stepped
