"""The Model Context Protocol server, for agents outside the product."""
