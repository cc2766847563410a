"""Ways through the water that a vehicle may use, and how its tether lies behind it."""
