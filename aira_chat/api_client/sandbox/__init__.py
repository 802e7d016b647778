"""The sandbox, in this process or at an address."""
