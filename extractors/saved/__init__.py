"""Pages as people save them: packed in archives, and in any encoding."""
