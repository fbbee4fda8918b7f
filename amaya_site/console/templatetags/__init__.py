"""The tags and filters of the admin's templates."""
