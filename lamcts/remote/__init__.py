"""What runs in a worker. It imports little, since each worker pays for every import."""
