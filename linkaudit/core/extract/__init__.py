"""Finding the links in a document, one module for each kind of document."""
