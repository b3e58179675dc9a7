"""The prover: one for every question, whoever wrote it."""
