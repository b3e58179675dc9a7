"""The stages of the wiki pipeline, a module each."""
