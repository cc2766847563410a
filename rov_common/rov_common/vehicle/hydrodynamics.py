"""The `hydrodynamics` section of a vehicle file."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rov_common.io.schema import AnyCase, BadKeyError, NonNegative, Schema

PerAxis = Annotated[tuple[NonNegative, ...], Field(min_length=6, max_length=6)]
FluidCoefficients = Annotated[tuple[NonNegative, ...], Field(min_length=5, max_length=5)]
PerFittedAxis = Annotated[tuple[NonNegative | None, ...], Field(min_length=6, max_length=6)]

COEFFICIENTS = ("added_mass", "linear_damping", "quadratic_damping")
_KEYS_OF_MODEL = {"ellipsoid": ("fluidcoef",), "fossen": (*COEFFICIENTS, "uncertainty")}


class Uncertainty(Schema):
    added_mass: PerFittedAxis
    linear_damping: PerFittedAxis
    quadratic_damping: PerFittedAxis


class Hydrodynamics(Schema):
    """The vehicle estimates those of Fossen's coefficients that are left out."""

    model: Annotated[Literal["ellipsoid", "fossen"], AnyCase] = Field(
        "fossen", description="`fossen`, or `ellipsoid`, which is MuJoCo's."
    )
    fluidcoef: FluidCoefficients | None = Field(
        None,
        description="Ellipsoid: blunt, slender and angular drag, Kutta and Magnus lift;"
        " by default MuJoCo's own.",
    )
    added_mass: PerAxis | None = Field(
        None,
        description="Fossen: surge, sway, heave in kg, then roll, pitch, yaw in kg m²;"
        " by default estimated.",
    )
    linear_damping: PerAxis | None = Field(
        None,
        description="Fossen: N s/m, then N m s/rad; by default estimated with the quadratic"
        " damping, or zero if that is given.",
    )
    quadratic_damping: PerAxis | None = Field(
        None, description="Fossen: N s²/m², then N m s²/rad²; by default estimated."
    )
    uncertainty: Uncertainty | None = Field(
        None,
        description="From `rov fit`: one standard deviation of each of the three above, or null"
        " where it was not fitted. Only for reading.",
    )

    @model_validator(mode="after")
    def _complete_the_model(self) -> Self:
        if self.model == "ellipsoid":
            self._derive(fluidcoef=(0.5, 0.25, 1.5, 1.0, 1.0))
        elif self.quadratic_damping:
            self._derive(linear_damping=(0.0,) * 6)
        for model, keys in _KEYS_OF_MODEL.items():
            for key in keys:
                if model != self.model and getattr(self, key) is not None:
                    raise BadKeyError(key, f"belongs to the {model} model, not to {self.model}")
        return self
