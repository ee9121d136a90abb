"""The text of a run: as given, split, inherited, monolingual, and the built-in example."""
