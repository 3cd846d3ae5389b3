"""A mined set of patterns, and what is built on it."""
