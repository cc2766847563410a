import gc
from typing import NamedTuple

import numpy as np
import pytest

from rov_common.compiled import law
from rov_common.pointers import Pinned, bind, load, save


class Tally(NamedTuple):
    is_odd: bool
    place: tuple[float, float, float]
    count: int
    rows: np.ndarray


@law
def add(pinned, amount):
    _, (x, y, z), count, rows = load(pinned)
    rows[1, 0] += amount
    save(pinned, Tally((count + amount) % 2 == 1, (y, z, x), count + amount, rows))
    return rows.sum()


def test_a_pinned_record_keeps_its_state_and_its_arrays_between_calls():
    pinned = Pinned(Tally(False, (1.0, 2.0, 3.0), 0, np.ones((2, 2))))
    call = bind(add, pinned, integers=1)
    gc.collect()
    assert (call(3), call(4)) == (7, 11)
    assert pinned.get()[:3] == (True, (3.0, 1.0, 2.0), 7)

    rows = np.zeros((2, 1))
    pinned.set(Tally(False, (0.0, 0.0, 0.0), 10, rows))
    assert (call(2), rows[1, 0], pinned.get().count) == (2, 2, 12)


def test_a_record_of_another_type_is_refused():
    pinned = Pinned(Tally(False, (1.0, 2.0, 3.0), 0, np.ones((2, 2))))
    with pytest.raises(TypeError, match="cannot hold"):
        pinned.set(Tally(False, (1.0, 2.0, 3.0), 0, np.ones(2)))
