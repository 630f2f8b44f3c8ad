"""The ad networks, as servers that speak their protocols."""
