import pytest

pytestmark = [pytest.mark.live, pytest.mark.patient]


def test_a_misspelt_gain_parameter_is_refused(graph):
    graph.start("basic", only=["controller"], **{"controller.speed_kpp": 320.0})
    assert graph.processes["controller"].wait(60) == 2
    assert "did you mean 'controller.speed_kp'" in graph.log("controller")
