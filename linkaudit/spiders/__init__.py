"""The two spiders. They differ in where they start and in how a subclass steers them."""
