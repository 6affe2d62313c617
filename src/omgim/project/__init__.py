"""The jobs on a project's files: translating, updating, checking and approving."""
