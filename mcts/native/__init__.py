"""Turns Python functions into machine code, and keeps that code on disk.

Numba is imported only when something has to be compiled.
"""
