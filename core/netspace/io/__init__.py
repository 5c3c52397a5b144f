"""From files to graphs and contacts."""
