"""AI crawlers: who they are, and what a server's log shows of them."""
