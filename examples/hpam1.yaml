# yaml-language-server: $schema=../schemas/spec.schema.json
# Hierarchical PAM, model 1: a token walks to a leaf, then one node on its path emits the word.
levels:
  - {name: root, size: 1, emits: true}
  - {name: super, size: 10, emits: true}
  - {name: sub, size: 20}
# Each path has one distribution over its emitting nodes, shared by all documents.
level_distribution: {prior: 10}
