"""The URLs of an audit, and how they are found."""
