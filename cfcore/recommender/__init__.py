"""Ratings, methods, the formulas and the predictor for real data."""
