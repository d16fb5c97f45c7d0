"""Users' own rules: loading their files, finding a rule by name, and keeping those that ran."""
