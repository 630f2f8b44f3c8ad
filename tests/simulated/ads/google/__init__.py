"""A simulated Google Ads, on loopback."""
