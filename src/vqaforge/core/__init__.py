"""What every other package stands on: errors, hashes, documents and tables, and reading the files that users supply."""
