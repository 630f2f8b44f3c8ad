"""A simulated Amazon Ads, on loopback."""
