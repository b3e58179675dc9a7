"""The words of an image: read here, read by Textract, or taken from a file."""
