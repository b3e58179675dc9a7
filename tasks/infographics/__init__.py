"""The stages of the infographics flow, a module each."""
