"""Speed and memory. docs/performance.md says how to run these, and has the figures."""
