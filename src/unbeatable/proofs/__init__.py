"""Proofs that are kept in files: books, proofs that can be resumed, and whole strategies."""
