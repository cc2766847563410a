"""The gains: the `controller` section of a mission, and guidance's one."""

from pydantic import Field

from rov_common.io.schema import NonNegative, Positive, Schema


class ControllerSettings(Schema):
    """The `controller` section of a mission. A key that is left out is derived from the vehicle."""

    speed_kp: NonNegative | None = Field(
        None, description="Horizontal force for each m/s of velocity error, N s/m."
    )
    speed_ki: NonNegative | None = Field(
        None, description="Horizontal force for each metre of integrated velocity error, N/m."
    )
    heading_kp: NonNegative | None = Field(
        None, description="Yaw moment for each radian of heading error, N m/rad."
    )
    heading_kd: NonNegative | None = Field(
        None, description="Yaw moment for each rad/s of error in the rate of turn, N m s/rad."
    )
    depth_kp: NonNegative | None = Field(
        None, description="Vertical force for each metre of depth error, N/m."
    )
    depth_ki: NonNegative | None = Field(
        None, description="Vertical force for each metre-second of integrated depth error, N/(m s)."
    )
    depth_kd: NonNegative | None = Field(
        None, description="Vertical force for each m/s of error in the rate of climb, N s/m."
    )
    roll_kp: NonNegative | None = Field(
        None, description="Roll moment for each radian of roll, N m/rad."
    )
    roll_kd: NonNegative | None = Field(
        None, description="Roll moment for each rad/s of roll rate, N m s/rad."
    )
    pitch_kp: NonNegative | None = Field(
        None, description="Pitch moment for each radian of pitch, N m/rad."
    )
    pitch_kd: NonNegative | None = Field(
        None, description="Pitch moment for each rad/s of pitch rate, N m s/rad."
    )
    current_gain: NonNegative | None = Field(
        None, description="Rate at which the estimate of the current converges, 1/s."
    )
    max_force: Positive | None = Field(
        None, description="Largest horizontal force that is asked for, N."
    )
    max_vertical_force: Positive | None = Field(
        None, description="Largest vertical force that is asked for, N."
    )
    max_yaw_torque: Positive | None = Field(
        None, description="Largest yaw moment that is asked for, N m."
    )
    max_yaw_rate: Positive | None = Field(
        None, description="Largest rate of turn that is asked for, rad/s."
    )


class GuidanceGains(Schema):
    """The mission keys of guidance that can be changed under way."""

    lookahead: Positive = Field(description="How far along the leg guidance aims, m.")
