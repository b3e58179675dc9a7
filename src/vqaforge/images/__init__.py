"""Pictures: the charts that stand in for tables."""
