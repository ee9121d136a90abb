"""Operations on lists of strings, which every step of the graph is built from."""
