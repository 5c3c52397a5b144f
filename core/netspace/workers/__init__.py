"""Run calls here, in local processes or on a cluster. Workers never touch a database."""
