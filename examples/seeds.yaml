# yaml-language-server: $schema=../schemas/spec.schema.json
# Seed words steer a node's topic for the whole run. These suit the built-in sample corpus.
levels:
  - {name: root, size: 1, exits: 1}
  - name: super
    exits: 1          # seeds need a topic to go to
    seed_weight: 50   # pseudo-counts added to each seed word
    nodes:
      - {name: graphs, seeds: [graph, node, edge]}
      - {name: statistics, seeds: [distribution, probability, sample]}
      - {name: matrices, seeds: [matrix, eigenvalues], seed_weight: 100}
      - other         # left free, for whatever else the corpus holds
  - {name: sub, size: 16}
