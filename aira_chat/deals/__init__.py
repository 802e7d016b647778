"""Deals, with no I/O: operations fold into a timeline, which is lowered to contracts and compared with the platform."""
