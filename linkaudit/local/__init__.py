"""How a static host, a code host and site generators serve the files of a folder."""
