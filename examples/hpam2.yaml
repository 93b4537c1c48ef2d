# yaml-language-server: $schema=../schemas/spec.schema.json
# Hierarchical PAM, model 2: an exit is one more choice at a node, and leads to its own topic.
# The priors follow Mimno, Li and McCallum (2007): beta stays at 0.1, and only alpha is learned.
# Leave out `beta` and `learn` to have both learned.
levels:
  - {name: root, size: 1, exits: 1, beta: 0.1, learn: [alpha]}
  - {name: super, size: 10, exits: 1, beta: 0.1, learn: [alpha]}
  - {name: sub, size: 20, beta: 0.1, learn: [alpha]}
