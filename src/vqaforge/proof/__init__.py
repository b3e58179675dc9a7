"""The prover, which finds a question's key, its wrong options and their witnesses, whoever wrote its query."""
