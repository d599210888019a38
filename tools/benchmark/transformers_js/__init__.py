"""The models and inputs for tools/benchmark/javascript/transformers.mjs."""
