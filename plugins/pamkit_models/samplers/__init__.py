"""The level processes. They import numba, so the plugins load them only when one is needed."""
