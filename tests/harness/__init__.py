"""What the end-to-end and interop tests drive tiller with."""
