"""The rules: their checks and fixes, their texts and examples, and which provider enforces which."""
