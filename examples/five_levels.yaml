# yaml-language-server: $schema=../schemas/spec.schema.json
# Five levels that mix the patterns, with one set of skip edges.
levels:
  - {name: root, size: 1, exits: 1}
  - {name: field, size: 3, exits: 1}
  - {name: area, size: 6, exits: 1}
  - {name: theme, size: 12}   # no topic of its own: it only groups the level below
  - {name: detail, size: 24}
connections:
  - {from: root, to: field}
  - from: field
    to: area
    pattern:
      type: explicit   # [parent, child], counted from 0; areas 2 and 4 have two parents
      edges: [[0, 0], [0, 1], [0, 2], [1, 2], [1, 3], [1, 4], [2, 4], [2, 5]]
  - {from: area, to: theme, pattern: {type: private_public, private: 1}}
  - {from: theme, to: detail}
  - {from: field, to: detail, alpha: 0.01}
