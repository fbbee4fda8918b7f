"""The admin pages that need the higher apps. Each module registers its own."""
