"""Finding and fetching infographics: folders, archives, lists of addresses, web pages and searches."""
