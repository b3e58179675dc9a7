"""Reading articles from dumps, files and folders."""
