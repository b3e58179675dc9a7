"""Where builds keep their files, in a folder or an S3 bucket: the cache, blobs and locks."""
