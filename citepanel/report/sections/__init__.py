"""The sections of the report's page. Each function here makes one, from the report's data."""
