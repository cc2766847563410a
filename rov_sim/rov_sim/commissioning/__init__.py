"""Checking in a simulated tank that thrusters are mounted as the allocator believes."""
