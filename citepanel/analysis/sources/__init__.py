"""`analyse sources` and `analyse types`: which sites, and which types of site, are cited."""
