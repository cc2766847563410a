import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rov_allocation import Allocator
from rov_common import load_vehicle


def heavy(method="qp", **changes):
    return Allocator(load_vehicle("bluerov2_heavy").model_copy(update=changes), method)


def test_a_tiny_wrench_gives_neutral_commands():
    command = heavy().command([0.3, 0, 0.2, 0, 0, 0])
    assert (set(command.thrust), set(command.pwm), set(command.power)) == ({0}, {1500}, {0})
    assert not np.any(command.achieved)


@pytest.mark.parametrize("method", ["qp", "pinv"])
def test_the_others_make_up_for_a_thruster_in_its_dead_band(method):
    allocator, wrench = heavy(method), [20, 10, 30, 0, 0, -2.5]
    assert 0 < np.abs(allocator.allocate(wrench)).min() < 0.4
    command = allocator.command(wrench)
    assert np.count_nonzero(command.thrust) == 7
    assert_allclose(np.ravel(command.achieved), wrench, atol=1e-9)


@pytest.mark.parametrize(("name", "surge"), [("box150", 34), ("bluerov2_heavy", 3)])
def test_a_moment_too_small_to_cancel_does_not_cost_the_force(name, surge):
    command = Allocator(load_vehicle(name)).command([surge, 0, 0, 0, 0, 0])
    assert command.achieved.force[0] == pytest.approx(surge, rel=0.05)


def test_noise_at_the_edge_of_the_dead_band_does_not_chatter():
    allocator = Allocator(load_vehicle("three_thruster"))
    noise = np.random.default_rng(0).uniform(-0.08, 0.08, 2000)
    heave = np.concatenate([np.linspace(0, 1, 1000), np.linspace(1, 0, 1000)]) + noise
    running = [allocator.command([0, 0, force, 0, 0, 0]).thrust[2] != 0 for force in heave]
    assert np.count_nonzero(np.diff(running)) == 2


def test_commands_keep_every_limit_and_settle(random_frame, random):
    budget = random.uniform(50, 1500)
    allocator = Allocator(random_frame.model_copy(update={"power_budget": budget}))
    for size in (0.01, 0.05, 0.3, 5):
        wrench = size * random.normal(size=6) * [80, 80, 80, 10, 10, 10]
        commands = [allocator.command(wrench) for _ in range(len(allocator.lower) + 2)]
        for thrust, _, _, power, achieved in commands:
            assert np.all((allocator.lower <= thrust) & (thrust <= allocator.upper))
            assert np.all((thrust == 0) | (np.abs(thrust) >= allocator.drive.dead_band))
            assert power.sum() <= budget * (1 + 1e-12)
            assert_allclose(np.ravel(achieved), allocator.matrix @ thrust, atol=1e-9)
        assert np.array_equal(commands[-1].thrust == 0, commands[-2].thrust == 0)


def test_over_the_budget_qp_gives_up_surge_first_and_pinv_keeps_the_direction():
    wrench = np.array([100, 0, -40, 2, 0, 3])
    by_qp, by_pinv = (heavy(m, power_budget=300).command(wrench) for m in ("qp", "pinv"))
    assert by_qp.power.sum() == pytest.approx(300, rel=1e-3)
    assert 0 < by_qp.achieved.force[0] < 100
    assert_allclose(np.ravel(by_qp.achieved)[1:], wrench[1:], atol=1e-6)
    assert by_pinv.power.sum() == pytest.approx(300, rel=1e-3)
    share = by_pinv.achieved.force[0] / 100
    assert_allclose(np.ravel(by_pinv.achieved), share * wrench, atol=1e-6)


def test_an_allocator_that_has_commanded_can_still_be_pickled():
    allocator, wrench = Allocator(load_vehicle("bluerov2_heavy")), [20, 0, 5, 0, 0, 1]
    allocator.command(wrench)
    copy = pickle.loads(pickle.dumps(allocator))
    assert np.array_equal(copy.command(wrench).thrust, allocator.command(wrench).thrust)
