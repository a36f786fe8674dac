"""The channel for any service that has an apprise URL, such as ntfy or Pushover."""
