"""Scoring a fitted model, checking its convergence, and matching it with another."""

from pamkit.evaluation.alignment import Alignment, agreement, align, edge_overlap
from pamkit.evaluation.coherence import node_coherence
from pamkit.evaluation.context import Context, UnavailableError
from pamkit.evaluation.diagnosis import diagnose
from pamkit.evaluation.information import mutual_information
from pamkit.evaluation.likelihood import complete_documents, empirical_likelihoods
from pamkit.evaluation.scoring import evaluate

__all__ = [
    "Alignment",
    "Context",
    "UnavailableError",
    "agreement",
    "align",
    "complete_documents",
    "diagnose",
    "edge_overlap",
    "empirical_likelihoods",
    "evaluate",
    "mutual_information",
    "node_coherence",
]
