"""`Allocator.allocate` against DAQP, the fastest general solver that we know of for small QPs."""

import daqp
import numpy as np
from measure import best_time, row, table

from rov_allocation import Allocator
from rov_common import load_vehicle
from rov_common.arrays import Array

# DAQP needs a definite Hessian, so effort gets a small weight, and the others must not swamp it.
WEIGHTS = (1.0, 1.0, 10.0, 100.0, 100.0, 100.0)
EFFORT = 1e-6


def mostly_saturating(allocator: Allocator, count: int) -> Array:
    """Random wrenches, scaled so that three in four cannot be delivered."""
    reach = np.abs(allocator.matrix) @ allocator.upper * allocator.driven
    wrenches = np.random.default_rng(0).uniform(-1, 1, (count, 6)) * reach
    low, high = 0.0, 2.0
    for _ in range(20):
        scale = (low + high) / 2
        missing = allocator.allocate(scale * wrenches) @ allocator.matrix.T - scale * wrenches
        share = np.mean(np.abs(missing).max(axis=1) > 1e-6)
        low, high = (scale, high) if share < 0.75 else (low, scale)
    return scale * wrenches


def compare(name: str, count: int = 20_000) -> None:
    allocator = Allocator(load_vehicle(name), weights=WEIGHTS)
    wrenches, thrusters = mostly_saturating(allocator, count), len(allocator.upper)
    weighted = allocator.matrix * np.square(WEIGHTS)[:, None]
    hessian = allocator.matrix.T @ weighted + EFFORT * np.eye(thrusters)
    gradients = list(-wrenches @ weighted)  # worked out beforehand, in DAQP's favour
    model = daqp.Model()
    model.setup(hessian, gradients[0], np.zeros((0, thrusters)), allocator.upper, allocator.lower)

    def by_daqp() -> list[Array]:
        answers = []
        for gradient in gradients:
            model.update(f=gradient)
            answers.append(model.solve()[0].copy())
        return answers

    def warm_daqp() -> None:
        for gradient in gradients:
            model.update(f=gradient)
            model.solve()

    def one_by_one() -> None:
        for wrench in rows:
            allocator.allocate(wrench)

    rows = list(wrenches)
    differ = np.abs(by_daqp() - allocator.allocate(wrenches)).max() / allocator.upper.max()
    theirs, array = best_time(warm_daqp), best_time(lambda: allocator.allocate(wrenches))
    single = best_time(one_by_one)
    defaults = Allocator(load_vehicle(name))
    by_default = best_time(lambda: defaults.allocate(wrenches))
    each = [f"{seconds / count * 1e6:.2f} µs" for seconds in (theirs, single, array, by_default)]
    row(f"`{name}`", *each[:2], f"{theirs / single:.1f}", *each[2:], f"{100 * differ:.3f} %")


def main() -> None:
    calls = "One call of DAQP", "One of ours", "Times as fast"
    table("Vehicle", *calls, "In an array", "The same, default weights", "Answers differ")
    for name in ("bluerov2_heavy", "box150", "vectored6", "three_thruster"):
        compare(name)


if __name__ == "__main__":
    main()
