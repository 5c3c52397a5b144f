"""From files to graphs: unpacking, tables, the choice of a reader, and the user's overrides."""
