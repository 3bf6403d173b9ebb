"""Nearest centres and k-means."""
