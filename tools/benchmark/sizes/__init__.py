"""The benchmark of changing shapes, which tools/benchmark/run-sizes runs."""
