import numpy as np

from rov_sim.scenario import Scenario
from rov_sim.scoring.cautions import cautions


def test_a_small_rock_on_the_route_is_warned_of():
    heights = np.full((100, 300), -20.0)
    heights[48:52, 200:203] = -3
    head = "ncols 300\nnrows 100\nxllcorner 0\nyllcorner -50\ncellsize 1"
    np.savetxt("rock.asc", heights, "%g", header=head, comments="")
    scenario = Scenario.load("basic", ["area_width=290", "seabed.file=rock.asc"])
    assert any("too high for the route, first at 200" in text for text in cautions(scenario))
