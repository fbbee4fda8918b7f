"""The owner's pages for users and queues."""

from amaya_site.accounts.admin import queues, users

__all__ = ["queues", "users"]
