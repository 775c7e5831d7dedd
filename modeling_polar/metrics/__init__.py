"""The benchmarks' measures: plain scorers, and `evaluate` modules around them."""
