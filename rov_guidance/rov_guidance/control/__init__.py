"""From a setpoint to a wrench, with gains derived from the vehicle."""
