"""A simulated Meta Ads, on loopback."""
