"""The few things that every folder needs."""
