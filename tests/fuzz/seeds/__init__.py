"""The fuzz targets' first inputs. Each function yields the inputs of one target by name."""
