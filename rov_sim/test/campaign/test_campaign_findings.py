"""Statistics, envelopes and windows, from invented rows whose answers are known."""

from functools import partial

import numpy as np
import pytest

from rov_common.io.files import parse_yaml
from rov_guidance.site.tide import Tide
from rov_sim.campaign.analysis.envelope import planes
from rov_sim.campaign.analysis.sample import Factor, sample_of
from rov_sim.campaign.analysis.statistics import chance_of, effects_in, effects_on
from rov_sim.campaign.analysis.windows import runs_by_start, windows_of
from rov_sim.campaign.settings import Campaign
from rov_sim.campaign.table import RESULT_COLUMNS


def invented(text, cause_of):
    campaign = Campaign.parse(parse_yaml(text, "test"), "test")
    rows = (
        dict.fromkeys(RESULT_COLUMNS, "") | {"cause": cause_of(index, campaign.run(index).inputs)}
        for index in range(campaign.runs)
    )
    return campaign, sample_of(campaign, rows)


@pytest.mark.parametrize(("passes", "runs"), [(81, 263), (0, 20), (29, 29)])
def test_the_interval_is_wilsons(passes, runs):
    z, p = 1.959964, passes / runs
    half = z * np.sqrt(p * (1 - p) / runs + z**2 / (4 * runs**2))
    expected = (p + z**2 / (2 * runs) + np.array([-half, half])) / (1 + z**2 / runs)
    chance = chance_of(passes, runs)
    assert (chance.low, chance.high) == pytest.approx(expected, abs=1e-6)


def test_an_input_that_matters_at_both_ends_is_found_and_an_idle_one_is_not():
    vary = "{ends: {uniform: [-1, 1]}, idle: {normal: [0, 1]}, word: {values: [a, b, c]}}"
    _, sample = invented(
        f"{{runs: 400, vary: {vary}}}", lambda _, run: "timeout" * (abs(float(run["ends"])) > 0.5)
    )
    (effect,) = effects_in(sample)["passed"]
    assert effect.input == "ends"
    assert effect.share > 0.8


def test_shares_are_those_of_the_variance():
    x, y = np.random.default_rng(1).normal(size=(2, 4000))
    found = effects_on(x + 2 * y, [Factor("x", x), Factor("y", y)])
    assert [each.input for each in found] == ["y", "x"]
    assert [each.share for each in found] == pytest.approx([0.8, 0.2], abs=0.06)


def test_noise_is_seldom_ranked():
    draw = partial(np.random.default_rng(2).normal, size=80)
    factors = [Factor(str(n), draw()) for n in range(5)]
    assert sum(bool(effects_on(draw(), factors)) for _ in range(100)) <= 3


def test_a_velocity_is_shown_as_a_speed_and_a_compass_direction():
    values = "[[0, 0.5, 0], [0.3, 0, 0], [-0.3, -0.3, 0]]"
    _, sample = invented(f"vary: {{current.velocity: {{values: {values}}}}}", lambda *_: "")
    ((direction, speed),) = planes(sample, [])
    assert direction.values == pytest.approx([0, 90, 225])
    assert speed.values == pytest.approx([0.5, 0.3, 0.3 * np.sqrt(2)])


def test_windows_join_like_starts_and_name_their_limits():
    tries = [
        ["", "", "", ""],
        ["", "", "", "timeout"],
        ["", "coverage", "timeout", "timeout"],
        ["timeout", "timeout", "timeout", "timeout"],
        ["grounded", "grounded", "", ""],
        ["", "", "", ""],
    ]
    sweep = "{from: 2027-06-01T01:00+01:00, to: 2027-06-01T06:00+01:00, step: 1 h}"
    campaign, sample = invented(
        f"{{repeats: 4, vary: {{tide.start: {{sweep: {sweep}}}}}}}",
        lambda index, _: tries[index % 6][index // 6],
    )
    tide = Tide(rows=[("2027-06-01T00:00Z", 0, 0, 0), ("2027-06-01T09:00Z", 0, 0, 0)])
    windows = windows_of(runs_by_start(campaign, 24, tide), sample, threshold=0.75)
    assert [(w.first_start.hour, w.last_start.hour, w.go, w.cause, w.passes) for w in windows] == [
        (0, 1, True, "timeout", 7),
        (2, 3, False, "timeout", 1),
        (4, 4, False, "grounded", 2),
        (5, 5, True, "", 4),
    ]
