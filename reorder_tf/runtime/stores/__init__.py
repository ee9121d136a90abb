"""Object stores: s3:// and gs://.

Most code never meets one. A command turns each address into the path of a local copy, and `storage` writes
each finished file of a claimed directory through to the store. Only those that keep no copy, the Beam
workers and the readers of a base path, work with an `Address`.
"""
