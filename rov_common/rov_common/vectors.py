"""Arithmetic on 3-vectors. They are tuples, which compile to registers where arrays allocate."""

import math

from rov_common.arrays import Array
from rov_common.compiled import law

Vec3 = tuple[float, float, float]

ZERO = (0.0, 0.0, 0.0)
UP = (0.0, 0.0, 1.0)


@law
def triple(values: Array, start: int) -> Vec3:
    """The three elements of an array from index `start`, as a vector."""
    return (values[start], values[start + 1], values[start + 2])


@law
def store(values: Array, start: int, vector: Vec3) -> None:
    """Write a vector into the three elements of an array from index `start`."""
    values[start], values[start + 1], values[start + 2] = vector


@law
def add(a: Vec3, b: Vec3) -> Vec3:
    """The vector sum a + b."""
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


@law
def subtract(a: Vec3, b: Vec3) -> Vec3:
    """The vector difference a − b."""
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


@law
def scale(a: Vec3, factor: float) -> Vec3:
    """The vector a times a scalar."""
    return (a[0] * factor, a[1] * factor, a[2] * factor)


@law
def add_scaled(a: Vec3, b: Vec3, factor: float) -> Vec3:
    """The vector a + factor · b."""
    return add(a, scale(b, factor))


@law
def blend(a: Vec3, b: Vec3, share: float) -> Vec3:
    """The point `share` of the way from a to b."""
    return add_scaled(a, subtract(b, a), share)


@law
def multiply(a: Vec3, b: Vec3) -> Vec3:
    """The element-wise product of a and b, as of a diagonal matrix and a vector."""
    return (a[0] * b[0], a[1] * b[1], a[2] * b[2])


@law
def divide(a: Vec3, b: Vec3) -> Vec3:
    """The element-wise quotient a / b."""
    return (a[0] / b[0], a[1] / b[1], a[2] / b[2])


@law
def absolute(a: Vec3) -> Vec3:
    """The element-wise absolute value of a vector."""
    return (abs(a[0]), abs(a[1]), abs(a[2]))


@law
def dot(a: Vec3, b: Vec3) -> float:
    """The dot product a · b."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@law
def cross(a: Vec3, b: Vec3) -> Vec3:
    """The cross product a × b."""
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@law
def norm(a: Vec3) -> float:
    """The Euclidean length of a vector."""
    return math.sqrt(dot(a, a))


@law
def horizontal(a: Vec3) -> Vec3:
    """The horizontal part of a world vector: its z is set to zero."""
    return (a[0], a[1], 0.0)


@law
def shorten(a: Vec3, limit: float) -> Vec3:
    """The vector a, scaled down if need be so that its length is at most `limit`."""
    length = norm(a)
    return scale(a, limit / length) if length > limit else a


@law
def clamp(value: float, low: float, high: float) -> float:
    """The number nearest to `value` in [low, high]."""
    return min(max(value, low), high)
