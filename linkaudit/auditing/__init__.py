"""Opening and saving an audit."""
