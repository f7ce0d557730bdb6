"""Facts to look at: as a page, as GraphML and in a notebook."""
