"""Beam transforms. An element is a shard's name: each step reads that shard and writes a new one.

So no text is shuffled between workers, and a job needs nothing from a runner but Create and Map.
"""
