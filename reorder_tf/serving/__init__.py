"""The export, its numbered versions, and its Python client."""
