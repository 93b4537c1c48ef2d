"""From a spec to flat arrays: `expand` makes a `Dag`, and `lower` the kernel's `Layout`."""
