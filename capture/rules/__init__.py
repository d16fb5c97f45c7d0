"""Finding a rule: among the built-in ones, in a user's file, or among those that ran before."""
