"""InfographicVQA's baselines. Only their commands, their flow and the report import this package."""
