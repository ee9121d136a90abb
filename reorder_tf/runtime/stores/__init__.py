"""Object stores: s3:// and gs://.

Most code works only with local paths. A command turns each address into the path of a local copy, and
`storage.atomic` uploads each finished file. Only Beam's workers and the readers of a base path, which keep
no copy, use an `Address` directly.
"""
