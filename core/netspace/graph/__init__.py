"""The graph type, and what is done to graphs before any distance sees them."""
