"""The part of the report that tells of the test across regions."""
