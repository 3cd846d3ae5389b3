"""Figures, with matplotlib. Each function draws in given Axes, and gives the size that suits them."""
