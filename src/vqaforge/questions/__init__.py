"""Multiple-choice questions on tables and charts from any source: pairing, writing, proving and choosing them."""
