"""The stages with which both pipelines end: release, review, diff and audit."""
