"""What a sonar sees, counted on a grid of cells."""
