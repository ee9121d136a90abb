"""The config, the pipeline's components and their runner, and the command line."""
