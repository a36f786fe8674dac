"""What whoever operates Gofer sees of it: logs, readiness and metrics."""
