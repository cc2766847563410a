"""A vehicle: its file, its thrusters, and its hull's equations of motion."""
