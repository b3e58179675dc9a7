"""Finding copies and families among infographics.

A pair is proposed by hashes and rare words, dropped if its words surely differ, and otherwise decided by its aligned
pixels. So a misread digit saves no copy, and a missed one loses no original.
"""
