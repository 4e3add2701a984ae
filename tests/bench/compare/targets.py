MEMORY_ROWS = ["load-10", "tables", "commit-10", "properties"]
