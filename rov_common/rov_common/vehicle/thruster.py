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
    """Only the simulated vehicle has these. The allocator goes on believing the design."""

    reversed: bool = Field(False, description="It pushes the other way from its command.")
    swapped_with: str | None = Field(
        None, description="The name of the thruster whose cable it traded with."
    )
    position: Vector | None = Field(None, description="Where it really is.")
    direction: Direction | None = Field(None, description="Where it really points.")


class Thruster(Schema):
    name: str = Field("", description="Its name in messages and files; by default its number.")
    position: Vector = Field(description="From the centre of gravity, m.")
    direction: Direction = Field(description="Of the force under positive thrust; any length.")
    model: str | None = Field(None, description="`t200`, or the path of a CSV table of your own.")
    max_forward: Positive | None = Field(
        None, description="Largest forward thrust, N. Required without a model; with one, a cap."
    )
    max_reverse: NonNegative | None = Field(
        None, description="The same in reverse; without a model, by default as forward."
    )
    max_power: Positive | None = Field(
        None, description="At full forward thrust, W; by default the model's, or 7.5 W a newton."
    )
    dead_band: NonNegative | None = Field(
        None, description="The least thrust that it holds, N; by default 0.8 % of its largest."
    )
    lag: NonNegative = Field(0.1, le=10, description="Time constant of its response, s.")
    health: float = Field(
        1.0, ge=0, le=1, description="The share of its limits that is left; 0 has failed."
    )
    pwm_reversed: bool = Field(
        False, description="Mirror its pulse width about neutral, to suit its wiring or propeller."
    )
    as_built: AsBuilt | None = Field(None, description="How it differs from all the above.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.model is None and self.max_forward is None:
            raise BadKeyError("max_forward", "required unless a model, such as t200, is named")
        if self.model and self.model.lower() == T200:
            self._settle(model=T200)
        return self

    def curve(self, of_model: ThrustCurve | None) -> ThrustCurve:
        """Its model's curve within its caps; with no model, a T200's shape stretched to them."""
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
        """Its dead band, which is never narrower than its curve's own."""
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
