"""The simulated vehicle in its water, stepped by MuJoCo."""
