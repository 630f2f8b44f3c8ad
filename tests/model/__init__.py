"""Every way to change a field, drawn at random on a live shop and checked against a model."""
