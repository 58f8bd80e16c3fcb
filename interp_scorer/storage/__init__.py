"""The SQLite run store, its serializers and its migrations."""
