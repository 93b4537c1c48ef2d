# yaml-language-server: $schema=../schemas/spec.schema.json
# Each super-topic has two sub-topics of its own, and all share the other ten.
levels:
  - {name: root, size: 1, exits: 1}
  - {name: super, size: 5, exits: 1}
  - {name: sub, size: 20}
connections:   # once listed, these are all
  - {from: root, to: super}
  - {from: super, to: sub, pattern: {type: private_public, private: 2}}
