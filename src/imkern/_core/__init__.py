"""What every topic needs: arrays, errors, limits, threads, halos and whole files."""
