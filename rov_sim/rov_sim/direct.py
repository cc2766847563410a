"""Flying a whole mission in the direct loop, with no middleware."""

from rov_sim.mission import Mission
from rov_sim.scenario import Scenario
from rov_sim.scoring.result import Result
from rov_sim.simulation import Simulation


def fly(mission: Mission | Scenario) -> Result:
    """Fly a mission to its outcome. It raises `InputError` if the mission cannot be planned."""
    simulation = Simulation(mission)
    while not simulation.done:
        simulation.advance()
    return simulation.result()
