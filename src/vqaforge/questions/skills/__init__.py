"""The skills: the kinds of question that rules write, with no model.

A skill is a function that takes a `SkillContext`, which holds a pair of linked sources, and yields `Draft`s. It finds
columns and rows that make a sound question, and writes the query, the wording and the explanation. The prover supplies
the options later. `vqaforge.questions.generate.WRITERS` lists the skills.

Throughout, `a`, `b` and `c` are the sources as the query names them, `x`, `y` and `z` are a column of each, and `i` and
`j` are rows of `a` and `b`. All chance comes from the context's seeded `rng`, so one more draw changes later questions.
"""
