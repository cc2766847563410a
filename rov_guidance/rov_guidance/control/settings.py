"""The gains: the `controller` section of a mission, and guidance's one."""

from pydantic import Field

from rov_common.io.schema import DERIVED, NonNegative, Positive, Schema


class ControllerSettings(Schema):
    speed_kp: NonNegative = Field(DERIVED, description="N per m/s of horizontal velocity error.")
    speed_ki: NonNegative = Field(DERIVED, description="N per m of its integral.")
    heading_kp: NonNegative = Field(DERIVED, description="N m per rad.")
    heading_kd: NonNegative = Field(DERIVED, description="N m per rad/s.")
    depth_kp: NonNegative = Field(DERIVED, description="N per m.")
    depth_ki: NonNegative = Field(DERIVED, description="N per m s.")
    depth_kd: NonNegative = Field(DERIVED, description="N per m/s.")
    roll_kp: NonNegative = Field(DERIVED, description="N m per rad.")
    roll_kd: NonNegative = Field(DERIVED, description="N m per rad/s.")
    pitch_kp: NonNegative = Field(DERIVED, description="N m per rad.")
    pitch_kd: NonNegative = Field(DERIVED, description="N m per rad/s.")
    current_gain: NonNegative = Field(
        DERIVED, description="Rate at which the estimate of the current converges, 1/s."
    )
    max_force: Positive = Field(DERIVED, description="Limit of horizontal force, N.")
    max_vertical_force: Positive = Field(DERIVED, description="Limit of vertical force, N.")
    max_yaw_torque: Positive = Field(DERIVED, description="Limit of yaw moment, N m.")
    max_yaw_rate: Positive = Field(DERIVED, description="Limit of the rate of turn, rad/s.")


class GuidanceGains(Schema):
    """The mission keys of guidance that can be changed under way."""

    lookahead: Positive = Field(description="How far along the leg guidance aims, m.")
