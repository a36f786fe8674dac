"""Contacts: the tools, and the protocol of an address book."""
