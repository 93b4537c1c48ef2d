# yaml-language-server: $schema=../schemas/spec.schema.json
# A gate first decides whether the node emits. Only a token that goes on chooses a child.
levels:
  - {name: root, size: 1, exits: 1, gate: {stop: 1, go: 3}}    # a quarter stop here, a priori
  - {name: super, size: 10, exits: 1, gate: {stop: 1, go: 1}}
  - {name: sub, size: 20}
