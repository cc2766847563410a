"""File formats: reading outlines and recorded dives, and writing plans."""
