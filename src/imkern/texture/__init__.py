"""Grey levels, co-occurrence matrices and their features."""
