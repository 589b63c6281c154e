"""What waits to be done, and the workers and leases that it is handed to."""
