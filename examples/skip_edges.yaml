# yaml-language-server: $schema=../schemas/spec.schema.json
# A token may reach a sub-topic through a super-topic, or straight from the root.
levels:
  - {name: root, size: 1, exits: 1}
  - {name: super, size: 10, exits: 1}
  - {name: sub, size: 20}
connections:
  - {from: root, to: super}
  - {from: super, to: sub}
  - {from: root, to: sub, alpha: 0.01}   # the skip edges, with a prior of their own
