"""gettext and XLIFF: reading them, and editing them in place."""
