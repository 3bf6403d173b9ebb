"""Flat grey-level morphology, reconstruction and profiles."""
