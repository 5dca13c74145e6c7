"""Mirrors local records to Weights & Biases."""
