"""Reading a user's HTML reports, CSV files and Excel workbooks as pages, which the wiki's stages then take."""
