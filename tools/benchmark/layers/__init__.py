"""The benchmark of single layers, in search of slow ones."""
