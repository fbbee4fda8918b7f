from amaya_site.accounts.admin import preferences, queues, users

__all__ = ["preferences", "queues", "users"]
