"""A gear train driven between a motor and a load, and the figures of its run."""
