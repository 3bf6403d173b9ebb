"""Kernels that Numba compiles at run time. `import imkern` does not import this package."""
