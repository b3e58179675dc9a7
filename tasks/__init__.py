"""The stages of the pipelines, and the engine that runs them as Prefect tasks."""
