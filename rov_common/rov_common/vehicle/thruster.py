"""One thruster of a vehicle file."""

from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from rov_common.io.schema import BadKeyError, NonNegative, Positive, Schema, Vector
from rov_common.vehicle.thrust_curve import Branch, ThrustCurve, estimated_power, t200_curve

T200 = "t200"


def _not_zero(direction: Vector) -> Vector:
    if max(map(abs, direction)) < 1e-9:
        raise ValueError("must not be zero")
    return direction


Direction = Annotated[Vector, AfterValidator(_not_zero)]


class AsBuilt(Schema):
    """How a thruster differs from its design. The simulation has it; the allocator is not told."""

    reversed: bool = Field(
        False, description="Whether the thruster pushes the other way from its command."
    )
    swapped_with: str | None = Field(
        None, description="Name of the thruster with which this one's cable is swapped."
    )
    position: Vector | None = Field(
        None,
        description="True position of the thruster from the centre of gravity, m, in the vehicle's"
        " axes.",
    )
    direction: Direction | None = Field(
        None,
        description="True direction of the thruster's force, in the vehicle's axes; any length.",
    )


class Thruster(Schema):
    """One thruster: where it is mounted, how hard it pushes and how fast it responds."""

    name: str = Field(
        "", description="Name of the thruster in messages and files; by default its number."
    )
    position: Vector = Field(
        description="Position of the thruster from the centre of gravity, m, in the vehicle's axes."
    )
    direction: Direction = Field(
        description="Direction of the force under positive thrust, in the vehicle's axes; any"
        " length."
    )
    model: str | None = Field(
        None,
        description="Thrust curve of the thruster: `t200`, or the path of a CSV table of your own.",
    )
    max_forward: Positive | None = Field(
        None,
        description="Largest forward thrust, N. It is required without a `model`, and caps the"
        " curve of one.",
    )
    max_reverse: NonNegative | None = Field(
        None,
        description="Largest reverse thrust, N. It caps the curve of a `model`; without one, by"
        " default it equals `max_forward`.",
    )
    max_power: Positive | None = Field(
        None,
        description="Electrical power at full forward thrust, W; by default the model's, or 7.5 W"
        " a newton.",
    )
    dead_band: NonNegative | None = Field(
        None,
        description="Least thrust that the thruster can hold, N; by default 0.8 % of its largest.",
    )
    lag: NonNegative = Field(0.1, le=10, description="Time constant of the thruster's response, s.")
    health: float = Field(
        1.0,
        ge=0,
        le=1,
        description="Share of the thruster's limits that is left, from 0 (failed) to 1.",
    )
    pwm_reversed: bool = Field(
        False,
        description="Whether to mirror the pulse width about neutral, to suit the wiring or the"
        " propeller.",
    )
    as_built: AsBuilt | None = Field(
        None,
        description="How the simulated thruster differs from its design, unknown to the allocator.",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.model is None and self.max_forward is None:
            raise BadKeyError("max_forward", "required unless a model, such as t200, is named")
        if self.model and self.model.lower() == T200:
            self._settle(model=T200)
        return self

    def curve(self, of_model: ThrustCurve | None) -> ThrustCurve:
        """The thruster's curve: its model's within its caps, or a T200's stretched to them."""
        if of_model:
            neutral, reverse, forward = of_model
            reverse, forward = (
                _capped(reverse, self.max_reverse),
                _capped(forward, self.max_forward),
            )
        else:
            neutral, reverse, forward = t200_curve(16.0)
            ahead = self.max_forward or 0.0
            astern = ahead if self.max_reverse is None else self.max_reverse
            reverse, forward = _stretched(reverse, astern), _stretched(forward, ahead)
        if self.max_power:
            scale = self.max_power / forward.power[-1]
            reverse, forward = (b._replace(power=b.power * scale) for b in (reverse, forward))
        return ThrustCurve(neutral, reverse, forward)

    def least_thrust(self, curve: ThrustCurve) -> float:
        """The thruster's dead band, N. With a model, it is never narrower than the curve's own."""
        own = float(max(curve.reverse.force[0], curve.forward.force[0]))
        if self.dead_band is None:
            return max(own if self.model else 0.0, 0.0078 * float(curve.forward.force[-1]))
        return max(own if self.model else 0.0, self.dead_band)


def _capped(branch: Branch, limit: float | None) -> Branch:
    if limit is None or limit >= branch.force[-1]:
        return branch
    force = np.append(branch.force[branch.force < limit], limit)
    pwm, _, rpm, power = (np.interp(force, branch.force, column) for column in branch)
    return Branch(pwm, force, rpm, power)


def _stretched(branch: Branch, limit: float) -> Branch:
    force = branch.force / branch.force[-1] * limit
    return Branch(branch.pwm, force, branch.rpm * np.nan, estimated_power(force))
