"""Source coding: from cited sites to the tables of a paper and a public data set."""
