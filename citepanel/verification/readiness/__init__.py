"""Whether a page can be quoted, and crawled, before it is published."""
