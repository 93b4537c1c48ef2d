"""The compiled code. It knows nodes, edges and topics, and no model."""
