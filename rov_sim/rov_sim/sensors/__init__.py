"""What the simulated vehicle's sensors and sonar read."""
