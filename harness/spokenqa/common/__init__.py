"""What every layer uses: errors, files and the console."""
