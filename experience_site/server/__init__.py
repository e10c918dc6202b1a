"""What `serve` adds to gunicorn and waitress, so that no thread that runs Django ever waits for a client."""
