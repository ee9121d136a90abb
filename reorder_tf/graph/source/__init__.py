"""From a request's raw rows to the pieces that the network reads."""
