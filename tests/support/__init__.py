"""What the Python tests share. docs/development.md shows how to use it."""
