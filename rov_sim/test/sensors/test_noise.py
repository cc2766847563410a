import numpy as np
from scipy import stats

from rov_sim.sensors.noise import normal, stream_of


def test_draws_are_normal_and_streams_are_apart():
    first, second = (
        np.array([normal(stream_of(3, name), n) for n in range(5000)]) for name in ("a", "b")
    )
    assert stats.kstest(first, "norm").pvalue > 0.01
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.04
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.04
