# yaml-language-server: $schema=../schemas/spec.schema.json
# A taxonomy with named nodes and leaves at different depths. A node without children has
# exactly one topic wherever it stands, so `exits` is read only by the others.
levels:
  - {name: root, size: 1, exits: 1}
  - name: field
    exits: 1
    nodes: [mathematics, engineering, files]   # files is a leaf
  - name: area
    exits: 1
    nodes: [algebra, statistics, graphs, signals]   # so are graphs and signals
  - name: subject
    nodes: [matrices, polynomials, distributions, tests]
connections:
  - {from: root, to: field}
  - from: field
    to: area
    pattern:
      type: explicit
      edges:
        - [mathematics, algebra]
        - [mathematics, statistics]
        - [mathematics, graphs]
        - [engineering, statistics]   # a second parent
        - [engineering, signals]
  - from: area
    to: subject
    pattern:
      type: explicit
      edges:
        - [algebra, matrices]
        - [algebra, polynomials]
        - [statistics, distributions]
        - [statistics, tests]
