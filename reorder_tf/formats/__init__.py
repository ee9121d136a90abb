"""The file formats that pairs come in, and the catalogues that we fill."""
