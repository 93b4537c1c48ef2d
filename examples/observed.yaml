# yaml-language-server: $schema=../schemas/spec.schema.json
# Known parents, discovered children: the middle level's nodes are the corpus's labels, and a
# labelled document uses only its own. On the command line, --label names their column.
levels:
  - {name: root, size: 1, exits: 1}
  - {name: label, observed: true, exits: 1}
  - {name: sub, size: 20}
