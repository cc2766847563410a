"""From a URDF or an MJCF file to a model and a schema for the bench."""
