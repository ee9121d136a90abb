"""Beam search and ensembles."""
