"""What every layer uses: errors, options, seeds, the kernels' cache and statistics."""
