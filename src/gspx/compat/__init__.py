"""Stand-ins for other miners: their interfaces, on our engine."""
