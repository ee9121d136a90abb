"""Takes apart the messages of programs, so that a model sees plain sentences, and joins them again."""
