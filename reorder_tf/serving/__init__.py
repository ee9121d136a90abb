"""Text handling and preordering in the graph, the export, and its Python client."""
