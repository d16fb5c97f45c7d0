"""The type of each cited site, such as forum or publisher, and the user's own tables of sites."""
