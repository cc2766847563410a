"""Random draws that a law can make: each is a hash of its stream and its number.

No draw depends on which others were made, so switching one sensor off leaves the rest as they were.
"""

import math
import zlib

import numpy as np

from rov_common.compiled import law


def stream_of(seed: int, name: str) -> np.uint64:
    """The key of the random stream that a seed and a name stand for."""
    sequence = np.random.SeedSequence([seed, zlib.crc32(name.encode())])
    return np.uint64(sequence.generate_state(1, np.uint64)[0])


@law
def uniform(stream: np.uint64, number: int) -> float:
    """Draw number `number` of a stream, uniform in (0, 1), by SplitMix64."""
    bits = stream + np.uint64(number) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (float((bits ^ (bits >> np.uint64(31))) >> np.uint64(12)) + 0.5) / 2.0**52


@law
def normal(stream: np.uint64, number: int) -> float:
    """A standard normal draw, by Box-Muller from the uniform draws 2 × `number` and the next."""
    radius = math.sqrt(-2.0 * math.log(uniform(stream, 2 * number)))
    return radius * math.cos(math.tau * uniform(stream, 2 * number + 1))
