"""Moments of the bands of grey in an image."""
