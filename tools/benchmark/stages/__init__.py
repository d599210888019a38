"""The benchmark of models that run in stages, which tools/benchmark/run-stages runs."""
