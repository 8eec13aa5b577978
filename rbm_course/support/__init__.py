"""What every layer uses: input checks, safe writing, progress bars and threads."""
