"""Work on links to other hosts, beyond requesting them."""
