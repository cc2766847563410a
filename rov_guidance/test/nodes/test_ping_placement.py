"""Running free, the coverage node marks every ping at the pose of its own stamp."""

import math
import tracemalloc

import numpy as np
import pytest
from manual_graph import ManualGraph
from nav_msgs.msg import Odometry

from rov_common.frames import AT_REST, Motion, level_at, yaw_of
from rov_common.nodes.messages import fill_motion, stamp_at
from rov_guidance.coverage.sweep import Sweep
from rov_guidance.nodes.coverage import CoverageNode
from rov_guidance.nodes.ping_placer import PingPlacer, motion_between
from rov_guidance.nodes.soundings import empty_cloud
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup

CELL = 0.05  # m, which at 1 m/s and 20 Hz is one row of cells for each ping
# From 2 m up these pings are 4.2 to 5.9 cm wide: each holds its own row, and never the next.
MULTIBEAM = [
    "sonar={type: multibeam, ping_rate: 25, beam_width_deg: 1.2}",
    f"grid_resolution={CELL}",
]
EAST, NORTH = np.meshgrid((np.arange(800) + 0.5) * CELL, (np.arange(320) + 0.5) * CELL)
FAN = np.array([(0, left, -2) for left in np.linspace(-2, 2, 41)], np.float32)
ODOMETRY_TIMES, PING_TIMES = np.arange(21) / 5, (np.arange(80) + 0.5) / 20


def line(time):
    return Motion((5 + time, 8.0, -5.0), level_at(0.0), (1.0, 0.0, 0.0), (0.0, 0.0, 0.0))


def band(*spans):
    """The cells that the fan passes over on the line, between each pair of times."""
    along = np.any([(5 + start < EAST) & (5 + end > EAST) for start, end in spans], axis=0)
    return along & (abs(NORTH - 8) < 2)


class Dive:
    """Messages that are each sent at a time of their own, and the grid that comes of them."""

    def __init__(self, graph):
        self.graph = graph

    def odometry(self, times, path=line, delay=0.0, clock=100.0):
        for time in times:
            message = Odometry()
            fill_motion(message, path(float(time)))
            self._send("odometry", message, clock + time, time + delay)

    def pings(self, times, arrivals=None, clock=100.0):
        for time, arrival in zip(times, times if arrivals is None else arrivals, strict=True):
            cloud, points = empty_cloud(len(FAN))
            points[:] = FAN
            self._send("sonar/soundings", cloud, 0 if clock is None else clock + time, arrival)

    def _send(self, topic, message, stamp, arrival):
        message.header.stamp = stamp_at(round(stamp * 1e9))
        self.graph.later(arrival, "test", lambda: self.graph.publish(topic, message))

    def values(self, overrides=MULTIBEAM):
        self.graph.start(CoverageNode, lockstep=False, overrides=overrides)
        published = self.graph.listen("coverage/grid")
        self.graph.run(16.0)
        grid = self.graph.call("coverage/get").grid
        assert published[-1].data == grid.data
        return np.reshape(grid.data, (grid.info.height, grid.info.width))

    def covered(self, overrides=MULTIBEAM):
        return self.values(overrides) == 100


@pytest.fixture
def dive():
    with ManualGraph() as graph:
        yield Dive(graph)


ARRIVALS = {
    "on time": (0.0, PING_TIMES),
    "before their odometry": (1.0, PING_TIMES),
    "after their odometry": (0.0, PING_TIMES + 5),
    "in bursts": (0.0, np.ceil(PING_TIMES)),
    "out of order": (0.3, PING_TIMES + np.random.default_rng(0).uniform(0, 3, 80)),
}


@pytest.mark.parametrize("how", ARRIVALS)
def test_pings_at_20_hz_with_odometry_at_5_hz_cover_the_band_under_a_line(dive, how):
    delay, arrivals = ARRIVALS[how]
    dive.odometry(ODOMETRY_TIMES, delay=delay)
    dive.pings(PING_TIMES, arrivals)
    assert np.array_equal(dive.covered(), band((0, 4)))


def test_pings_out_of_order_or_sent_twice_make_no_second_pass(dive):
    dive.odometry(ODOMETRY_TIMES)
    dive.pings(PING_TIMES, 9 - PING_TIMES)
    dive.pings(PING_TIMES, PING_TIMES + 5)
    values = dive.values([*MULTIBEAM, "passes=2", "sonar.beam_width_deg=10"])
    assert set(values[band((0, 4))]) == {50}


def test_a_late_ping_on_the_way_back_still_makes_a_second_pass(dive):
    def there_and_back(time):
        return line(min(time, 8 - time))

    dive.odometry(np.arange(41) / 5, there_and_back)
    dive.pings(PING_TIMES)
    dive.pings(PING_TIMES + 4, 12 - PING_TIMES)
    assert dive.covered([*MULTIBEAM, "passes=2"])[band((0, 2))].all()


def test_a_turn_through_west_covers_a_sector_of_a_ring(dive):
    rate, radius, first = 0.08, 8.0, math.pi / 2 - 0.15

    def circle(time):
        angle = first + rate * time
        position = (20 + radius * math.cos(angle), radius * math.sin(angle), -5.0)
        heading = math.remainder(angle + math.pi / 2, math.tau)  # the quaternion changes sign
        return Motion(position, level_at(heading), (rate * radius, 0.0, 0.0), (0.0, 0.0, rate))

    dive.odometry(ODOMETRY_TIMES, circle)
    dive.pings(PING_TIMES)
    covered = dive.covered()
    across = abs(np.hypot(EAST - 20, NORTH) - radius)
    along = abs(np.arctan2(NORTH, EAST - 20) - first - 2 * rate)
    assert covered[(across < 1.99) & (along < 2 * rate)].all()
    assert not covered[(across > 2.01) | (along > 2 * rate + 0.006)].any()


def test_the_rate_of_turn_at_a_pings_own_stamp_decides_whether_it_counts(dive):
    def turning_ever_faster(time):
        return line(time)._replace(spin=(0.0, 0.0, math.radians(5) * time / 2.1))

    dive.odometry(ODOMETRY_TIMES, turning_ever_faster)
    dive.pings(PING_TIMES)
    assert np.array_equal(dive.covered(), band((0, 2.1)))


def test_an_orientation_is_interpolated_at_a_steady_rate_the_short_way_round():
    start, end = (AT_REST._replace(orientation=level_at(yaw)) for yaw in (2.0, -2.5))
    yaw = yaw_of(motion_between(start, end, 0.25).orientation)
    assert yaw == pytest.approx(2.0 + (math.tau - 4.5) / 4)


def test_pings_with_no_stamp_are_placed_by_their_arrival(dive):
    dive.odometry(ODOMETRY_TIMES)
    dive.pings(PING_TIMES, clock=None)
    assert np.array_equal(dive.covered(), band((0, 4)))


@pytest.mark.parametrize("clock", [50.0, 106.0, 1.8e9])
def test_pings_on_another_clock_cover_nothing(dive, clock):
    dive.odometry(np.arange(76) / 5)
    dive.pings(PING_TIMES, clock=clock)
    assert not dive.covered().any()


@pytest.mark.parametrize(("end", "spans"), [(2.0, [(0, 4)]), (2.2, [(0, 1), (2.2, 4)])])
def test_a_gap_of_over_a_second_in_the_odometry_is_not_covered(dive, end, spans):
    dive.odometry(time for time in ODOMETRY_TIMES if not 1 < time < end)
    dive.pings(PING_TIMES)
    assert np.array_equal(dive.covered(), band(*spans))


def test_a_leap_of_the_position_is_not_covered(dive):
    dive.odometry(ODOMETRY_TIMES, lambda time: line(time + 10 if time > 2 else time))
    dive.pings(PING_TIMES)
    assert np.array_equal(dive.covered(), band((0, 2), (12.2, 14)))


@pytest.mark.parametrize("new_clock", [5.0, 98.5, 5000.0])
def test_pings_follow_a_leap_of_the_clock_but_not_across_it(dive, new_clock):
    """The last pings on the old clock arrive after the first odometry on the new."""
    dive.odometry(ODOMETRY_TIMES[:11])
    dive.odometry(ODOMETRY_TIMES[11:], clock=new_clock)
    dive.pings(PING_TIMES[:40])
    dive.pings(PING_TIMES[40:44], PING_TIMES[40:44] + 0.3)
    dive.pings(PING_TIMES[44:60], clock=new_clock)
    # Set back a little, the clock repeats stamps that a late ping on the old one could have.
    after = [] if new_clock == 98.5 else [(2.2, 3)]
    assert np.array_equal(dive.covered(), band((0, 2), *after))


def test_the_disc_is_not_swept_across_a_gap(dive):
    dive.odometry([0.0, 0.2, 8.0, 8.2])
    covered = dive.covered(["swath_width=2", "lane_spacing=2", f"grid_resolution={CELL}"])
    along = np.maximum(np.minimum(abs(EAST - 5.1), abs(EAST - 13.1)) - 0.1, 0)
    assert np.array_equal(covered, np.hypot(along, NORTH - 8) < 1)


@pytest.mark.parametrize("stream", ["pings", "odometry"])
def test_memory_is_bounded_when_only_one_stream_comes(stream):
    grid = Setup(SurveySettings.load("basic", MULTIBEAM)).swath.empty_grid()
    placer, sizes = PingPlacer(grid, lambda _: None), []
    tracemalloc.start()
    for first in (1, 2001):
        for count in range(first, first + 2000):
            if stream == "pings":
                placer.add_ping(count, FAN.copy(), 0.0)
            else:
                placer.add_odometry(count * 10**7, line(count / 100), 0.0, Sweep())
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] < 1.2 * sizes[0]


DISC_TWICE = ["passes=2", "swath_width=4", f"grid_resolution={CELL}"]


def test_outliers_in_the_odometry_make_no_second_pass_and_cover_nothing(dive):
    def with_outliers(time):
        north = 14.0 if round(time * 5) % 12 == 11 else 8.0
        return line(time)._replace(position=(5 + time, north, -5.0))

    dive.odometry(np.arange(70) / 5, with_outliers)
    values = dive.values(DISC_TWICE)
    assert values.max() == 50
    assert not values[NORTH > 10.1].any()


@pytest.mark.parametrize("silence", [1.2, 2.2, 3.0])
def test_a_gap_in_the_odometry_makes_no_second_pass(dive, silence):
    times = np.arange(70) / 5
    dive.odometry(times[(times <= 4.4) | (times >= 4.4 + silence)])
    assert dive.values(DISC_TWICE).max() == 50


def test_wide_pings_that_come_late_make_no_second_pass(dive, monkeypatch):
    monkeypatch.setitem(globals(), "FAN", FAN * (1, 1, 5))  # 10 m down, so 1.8 m along the track
    dive.odometry(ODOMETRY_TIMES)
    dive.pings(PING_TIMES, PING_TIMES + 2 * ((PING_TIMES > 1) & (PING_TIMES < 2)))
    wide = ["passes=2", "sonar.beam_width_deg=10", "target_altitude=10"]
    assert dive.values([*MULTIBEAM, *wide]).max() == 50
