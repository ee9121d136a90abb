"""What any long-running program needs: storage, progress, deadlines, sampling and devices."""
