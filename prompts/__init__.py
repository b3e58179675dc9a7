"""The prompts, one TOML file each, with the schema of its reply."""
