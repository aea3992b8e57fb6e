"""The server that the client starts for a user who has none."""
