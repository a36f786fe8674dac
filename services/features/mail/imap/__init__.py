"""The mail provider for any server that speaks IMAP and SMTP."""
