"""Beam transforms. An element is a shard's name: each step reads that shard and writes its own.

So no text is shuffled between workers, and a job needs nothing from a runner but Create and Map.
"""
