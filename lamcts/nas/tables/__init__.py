"""Tables of trained cells, and the files that they are read from."""
