"""Who works in trueup, and what each of them did."""
