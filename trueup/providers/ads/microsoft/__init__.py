"""Microsoft Advertising, over its REST interface."""
