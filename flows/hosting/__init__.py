"""Running the flows: the Prefect server of a store, and schedules."""
