"""How well a simulated or a recorded dive did."""
