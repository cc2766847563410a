"""The linear map that solves allocation exactly, once it is known which thrusters are free.

With the others held at their limits, let r be the wrench that is left to make. The gains G give
the free thrusts as G r: the least weighted error, and of all such thrusts the least effort. For a
held thruster G r is where it would rather be, which says whether to let it go.
"""

import math

import numpy as np

from rov_common.arrays import Array
from rov_common.compiled import large_law, law

# Of a row of B. With less than this left, the row depends on those that outrank it.
_DEPENDENT = 1e-6
# Newtons for each unit of the error's slope: any real gain in accuracy outweighs effort.
_ACCURACY_FIRST = 1e14


def new_scratch(count: int) -> Array:
    """Allocate the six matrices that `fill_gains` works in, for `count` thrusters."""
    return np.zeros((6, 6, max(count, 6)))


@law
def is_set(mask: int, index: int) -> bool:
    """Whether bit `index` of `mask` is set."""
    return (mask >> index) & 1 == 1


@law
def _dot_over(free: int, a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i] if is_set(free, i) else 0.0
    return total


@law
def _add_scaled_row(target: Array, row: Array, factor: float) -> None:
    for i in range(min(len(target), len(row))):
        target[i] += factor * row[i]


@law
def _decompose(
    matrix: Array, weights: Array, free: int, mix: Array, basis: Array, beyond: Array
) -> None:
    """B = L Q + D, into `mix`, `basis` and `beyond`, by Gram-Schmidt over the free thrusters.

    Q's rows are orthonormal there, or zero. D is what only held thrusters can add. The heaviest
    axis goes first, so it has exact zeros against lighter ones and its rounding cannot swamp them.
    """
    count = matrix.shape[1]
    done = 0
    for _ in range(6):
        axis = -1
        for other in range(6):
            if not is_set(done, other) and (axis < 0 or weights[other] > weights[axis]):
                axis = other
        done |= 1 << axis
        row = beyond[axis]
        _add_scaled_row(row, matrix[axis], 1.0 if weights[axis] > 0.0 else 0.0)
        least = _DEPENDENT * math.sqrt(_dot_over(2**count - 1, row, row))
        for step in range(12):  # twice over, as once leaves rounding behind
            overlap = _dot_over(free, row, basis[step % 6])
            mix[axis, step % 6] += overlap
            _add_scaled_row(row, basis[step % 6], -overlap)
        size = math.sqrt(_dot_over(free, row, row))
        if size > least:
            mix[axis, axis] = size
            _add_scaled_row(basis[axis], row, 1.0 / size)
        for i in range(count):
            if size > least or is_set(free, i) or abs(row[i]) <= least:
                row[i] = 0.0


@law
def _invert(mix: Array, weights: Array, normal: Array, inverse: Array) -> None:
    """(LᵀW²L)⁻¹ LᵀW², by Gauss-Jordan elimination. A zero column of L gets a zero row."""
    for k in range(6):
        for axis in range(6):
            inverse[k, axis] = mix[axis, k] * weights[axis] ** 2
            _add_scaled_row(normal[k], mix[axis], inverse[k, axis])
        if mix[k, k] == 0.0:
            normal[k, k] = 1.0
    for k in range(6):
        for other in range(6):
            factor = -normal[other, k] / normal[k, k] if other != k else 0.0
            _add_scaled_row(normal[other], normal[k], factor)
            _add_scaled_row(inverse[other], inverse[k], factor)
    for k in range(6):
        for axis in range(6):
            inverse[k, axis] /= normal[k, k]


@large_law
def fill_gains(matrix: Array, weights: Array, free: int, scratch: Array, gains: Array) -> None:
    """Fill the (n, 6) gains G, given that the thrusters whose bits are set in `free` are free."""
    scratch.fill(0.0)
    mix, basis, beyond, inverse = scratch[0], scratch[1], scratch[2], scratch[3]
    _decompose(matrix, weights, free, mix, basis, beyond)
    _invert(mix, weights, scratch[4], inverse)
    unmet = scratch[5]  # I − L P: the part of r that the free thrusters leave undone
    for axis in range(6):
        unmet[axis, axis] = 1.0
        for k in range(6):
            _add_scaled_row(unmet[axis], inverse[k], -mix[axis, k])
    gains.fill(0.0)
    for i in range(len(gains)):
        for axis in range(6):
            _add_scaled_row(gains[i], inverse[axis], basis[axis, i])
            slope = beyond[axis, i] * weights[axis] ** 2
            _add_scaled_row(gains[i], unmet[axis], _ACCURACY_FIRST * slope)
