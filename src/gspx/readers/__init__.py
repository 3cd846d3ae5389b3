"""Readers turn files, frames and lists into `Events`."""
