"""A gear report as text, pictures and files."""
