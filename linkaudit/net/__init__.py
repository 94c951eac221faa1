"""Below HTTP: names, certificates, and what a failed connection means."""
