"""What the tests, benchmarks and linters share: real servers, Java peers, and the binary."""
