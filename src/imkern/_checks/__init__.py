"""Argument checking, shared by the kernels and their references."""
