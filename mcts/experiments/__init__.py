"""The papers' experiments, run with the policies that drive the trees. docs/theory.md has their findings."""
