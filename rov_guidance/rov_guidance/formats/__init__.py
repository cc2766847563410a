"""Places on the Earth: outlines and recorded dives read, and plans written."""
