# yaml-language-server: $schema=../schemas/spec.schema.json
# Latent Dirichlet allocation: the root mixes flat topics.
levels:
  - {name: root, size: 1}
  - {name: topic, size: 20}   # a node without children always has one topic
