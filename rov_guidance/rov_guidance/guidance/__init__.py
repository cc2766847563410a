"""From a plan to setpoints: the route's speeds, line-of-sight steering, and the survey's states."""
