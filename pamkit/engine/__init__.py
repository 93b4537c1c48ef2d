"""The state that the kernel works on, and running the kernel on it."""
