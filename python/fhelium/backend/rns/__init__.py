"""Polynomials as residues."""
