"""The review app: people check and write questions, and their decisions make the next release."""
