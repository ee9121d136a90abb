"""Active learning: chooses the untranslated sentences whose translation would teach a model most."""
