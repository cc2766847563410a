"""A vehicle given by its mass, size and thrusters alone, in flight."""

import json
from pathlib import Path

import numpy as np
import pytest

from rov_common.io.files import examples
from rov_sim.direct import fly
from rov_sim.output.run_folder import start_run
from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import cautions
from rov_sim.simulation import Simulation

LEFT_OUT = [
    f"vehicle.{key}=" for key in ("inertia", "volume", "centre_of_buoyancy", "hydrodynamics")
]
TUNED = ("controller", "lookahead", "accept_radius", "acceleration")


def scenario(vehicle, *overrides):
    return Scenario.load("basic", [f"vehicle={vehicle}", "cruise_speed=", *overrides])


@pytest.mark.parametrize("name", sorted(examples("vehicles")))
def test_the_description_of_every_shipped_vehicle_surveys(name):
    summary = fly(scenario(name, *LEFT_OUT)).summary
    assert (summary.outcome, summary.coverage, summary.warnings) == ("completed", 1, [])
    assert summary.cross_track_peak_m < 0.3


@pytest.mark.parametrize(
    ("mass", "size", "newtons"),
    [
        (2, (0.25, 0.2, 0.15), 8),
        (2, (0.5, 0.4, 0.4), 8),
        (3000, (3, 1.7, 1.8), 4000),
        (25, (1, 0.8, 0.12), 60),
        (30, (1.8, 0.25, 0.25), 60),
        (24.5, (0.4, 0.25, 0.24), 60),
    ],
    ids=["tiny", "sparse", "work class", "flat", "long", "denser than water"],
)
def test_other_shapes_survey(mass, size, newtons):
    layout = [
        {
            "position": (np.multiply(each.position, size) / (0.46, 0.58, 0.38)).tolist(),
            "direction": each.direction,
            "max_forward": newtons,
        }
        for each in scenario("described").mission.vehicle.thrusters
    ]
    summary = fly(scenario(json.dumps({"mass": mass, "size": size, "thrusters": layout}))).summary
    assert (summary.outcome, summary.coverage) == ("completed", 1)
    assert summary.cross_track_peak_m < 0.3
    assert summary.tilt_peak_deg < 10


@pytest.mark.parametrize("current", [0, 0.3])
@pytest.mark.parametrize("with_feed_forward", [False, True])
def test_its_gains_fly_the_measured_plant_with_at_most_twice_the_error(current, with_feed_forward):
    water = ["cruise_speed=0.5", f"current.velocity=[0,{current},0]"]
    measured, described = scenario("bluerov2_heavy", *water), scenario("described", *water)
    tuning = described.resolved.model_dump(include=set(TUNED))
    simulation = Simulation(
        scenario("bluerov2_heavy", *water, *(f"{key}={json.dumps(tuning[key])}" for key in TUNED))
    )
    if with_feed_forward:
        controller = described.tuning.controller()
        simulation._parameters = simulation._parameters._replace(controller=controller)
        simulation._loop.set(simulation._parameters)
    while not simulation.done:
        simulation.advance()
    own, borrowed = fly(measured).summary, simulation.result().summary
    assert (borrowed.outcome, borrowed.coverage) == ("completed", 1)
    assert borrowed.cross_track_rms_m <= 2 * own.cross_track_rms_m
    assert borrowed.cross_track_peak_m <= 2 * own.cross_track_peak_m


def test_a_saved_mission_gives_the_same_run_and_keeps_its_labels():
    first = scenario("described", "vehicle.top_speed=1.2", "water_density=1025", "area_width=8")
    again = Scenario.load(start_run(Path("run"), "basic", first) / "mission.yaml")
    assert again.mission.vehicle == first.mission.vehicle
    assert "hydrodynamics" in again.mission.vehicle.estimated
    assert np.array_equal(fly(again).track, fly(first).track)


@pytest.mark.parametrize(
    ("vehicle", "change", "message"),
    [
        ("described", "volume=0.012", "15 N heavy, and sinks if power is lost"),
        ("described", "volume=0.023", "needs 58% of its vertical thrust"),
        ("described", "centre_of_buoyancy=[0,0,-0.01]", "capsizes if power is lost"),
        ("described", "centre_of_buoyancy=[0.08,0,0.03]", "of its thrust to hover"),
        ("three_thruster", "centre_of_buoyancy=[0,0.01,0.05]", "hang 11° off level"),
    ],
)
def test_a_vehicle_that_only_just_works_is_cautioned_and_flies(vehicle, change, message):
    marginal = scenario(vehicle, f"vehicle.{change}", "area_width=8")
    assert message in cautions(marginal)[0]
    summary = fly(marginal).summary
    assert summary.outcome == "completed"
    assert summary.tilt_peak_deg < 30
