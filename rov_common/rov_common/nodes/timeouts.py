"""The wall times that together stop the thrusters within 0.5 s of a fault.

The longest timeout and one check period make 0.45 s. The rest is for the messages to travel.
"""

#: Seconds between two checks of a timeout.
CHECK_PERIOD = 0.02

#: Seconds between two heartbeats, and of silence after which their sender counts as gone.
HEARTBEAT_PERIOD, HEARTBEAT_TIMEOUT = 0.05, 0.4

#: Seconds without a new setpoint or wrench that stop the vehicle. At 10 Hz, three may be lost.
INPUT_TIMEOUT = 0.43
