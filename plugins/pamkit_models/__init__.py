"""The built-in models. Each module is a plugin, found through an entry point."""
