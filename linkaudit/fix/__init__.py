"""The file and line that an author edits to change a link, and the edits that fix broken ones."""
