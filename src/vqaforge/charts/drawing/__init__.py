"""Laying out and painting the charts that stand in for tables."""
