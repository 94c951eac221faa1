"""Links as their author wrote them, with the position of each address in the file's text."""
