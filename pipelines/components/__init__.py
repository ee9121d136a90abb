"""One component for each stage.

Each imports Beam or TensorFlow only when it has to build, so a run with nothing to do ends in seconds.
"""
