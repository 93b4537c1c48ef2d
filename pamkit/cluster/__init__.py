"""Sharding a chain's documents over Dask workers."""

from pamkit.cluster.coordinator import ClusterSampler

__all__ = ["ClusterSampler"]
