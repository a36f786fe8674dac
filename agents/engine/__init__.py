"""Durable jobs and timers. This is the only package that knows of DBOS or APScheduler."""
