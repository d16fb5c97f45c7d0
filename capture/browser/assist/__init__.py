"""The lane in which a person makes each search in their own browser, through the extension."""
