"""A job as dives that a tether and a battery allow, and the check that each route passes."""
