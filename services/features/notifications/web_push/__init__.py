"""The channel for Web Push, by which a browser shows notifications with no page open."""
