"""A fitted model: reading it, applying it, saving it."""

from pamkit.model.model import Model, load
from pamkit.model.topics import Node, Topic

__all__ = ["Model", "Node", "Topic", "load"]
