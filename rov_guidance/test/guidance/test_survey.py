import numpy as np
import pytest

from rov_common.frames import AT_REST, level_at
from rov_guidance.coverage.sweep import Sweep
from rov_guidance.guidance.los import FOLLOW, HOLD, REJOIN, GuidanceState
from rov_guidance.guidance.survey import MOST_INFILL_ROUNDS, Stage, Survey
from rov_guidance.settings import SurveySettings
from rov_guidance.setup import Setup

ARRIVED = GuidanceState(position=(40.0, 16.0, -5.0), depth=-5.0, has_arrived=True)


def basic(*overrides):
    return Setup(SurveySettings.load("basic", overrides))


def at_the_end_of_the_lanes():
    """And the map of a survey that has seen nothing."""
    setup = basic("requirements.coverage=0.9")
    survey = Survey(setup)
    survey.update(ARRIVED, 1.0)
    assert survey.stage is Stage.ASSESSING
    return survey, setup.swath.coverage_map(setup.swath.empty_grid(), Sweep())


def test_a_pause_outlasts_the_planning_of_infill():
    survey, nothing = at_the_end_of_the_lanes()
    survey.pause()
    survey.assess(survey.plan_infill(nothing))
    assert (survey.doing, survey.orders.mode) == ("paused", HOLD)
    survey.resume()
    assert (survey.doing, survey.orders.mode) == ("infilling", FOLLOW)


def test_infill_stops_when_a_round_gains_nothing():
    survey, nothing = at_the_end_of_the_lanes()
    survey.assess(survey.plan_infill(nothing))
    survey.update(ARRIVED, 2.0)
    survey.assess(survey.plan_infill(nothing))
    assert survey.outcome == "completed"


def test_infill_stops_after_its_last_round_however_it_gains():
    survey, coverage = at_the_end_of_the_lanes()
    rounds = 0
    while survey.running:
        rounds += 1
        coverage.values[: 3 * rounds] = np.int8(100)
        survey.assess(survey.plan_infill(coverage))
        survey.update(ARRIVED, 1.0 + rounds)
    assert rounds == MOST_INFILL_ROUNDS + 1


def afloat_at(x, y):
    return AT_REST._replace(position=(x, y, -0.2))


@pytest.mark.filterwarnings("error")
def test_nothing_is_in_its_way_at_the_moment_that_it_is_disarmed():
    survey = Survey(basic())
    survey.update(GuidanceState(leg=1, position=(10.0, 10.0, -5.0), depth=-5.0), 30.0)
    assert survey.obstacle() == ""


def test_once_armed_it_goes_back_to_where_it_left_off_but_not_through_a_wall():
    pier = (
        "area={boundary: [[0,0],[30,0],[30,20],[0,20]], holes: [[[18,6],[21,6],[21,14],[18,14]]]}"
    )
    survey = Survey(basic(pier))
    survey.update(GuidanceState(leg=1, position=(10.0, 10.0, -5.0), depth=-5.0), 30.0)
    survey.idle(afloat_at(23.0, 10.0), 1e6)
    assert survey.obstacle() == "a wall is in its way to 10.0 m east, 10.0 m north"
    survey.idle(afloat_at(17.9, 10.0), 2e6)
    assert survey.obstacle() == ""
    assert (survey.orders.mode, survey.orders.place) == (REJOIN, (10.0, 10.0))
    survey.update(survey.state._replace(has_arrived=True), 2e6 + 1)
    assert (survey.running, survey.orders.mode, survey.state.leg) == (True, FOLLOW, 1)


def test_a_pause_while_it_is_piloted_keeps_the_heading():
    survey = Survey(basic(), autostart=False)
    survey.idle(afloat_at(3.0, 4.0)._replace(orientation=level_at(1.9)), 5.0)
    survey.pause()
    assert survey.orders.heading == pytest.approx(1.9)
