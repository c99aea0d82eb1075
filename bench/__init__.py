"""Benchmark suites, one module or package each; harness/bench.py runs them."""
