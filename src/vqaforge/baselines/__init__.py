"""InfographicVQA's baselines. Only their commands and their flow import this package."""
