"""The cascade that gives a claim its verdict, cheapest stage first."""
