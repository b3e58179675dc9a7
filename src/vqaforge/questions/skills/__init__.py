"""The skills: each turns linked sources into drafts, the query first and the wording last."""
