"""Benchmarks and load tests. All traffic stays on loopback, and every run ends by itself."""
