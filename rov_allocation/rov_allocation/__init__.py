"""Thrust allocation: from a body wrench to thruster commands."""

from rov_allocation.allocator import Allocator

__all__ = ["Allocator"]
