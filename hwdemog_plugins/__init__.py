"""Every built-in plugin, written against the public API like anyone else's."""
