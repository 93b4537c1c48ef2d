# yaml-language-server: $schema=../schemas/spec.schema.json
# Pachinko allocation: super-topics have no words, and are mixtures of shared sub-topics.
# Without `connections`, each level is fully connected to the next.
levels:
  - {name: root, size: 1}
  - {name: super, size: 10}
  - {name: sub, size: 20}
