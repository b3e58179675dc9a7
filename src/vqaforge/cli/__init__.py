"""Commands: parse, call a flow or the library, print."""
