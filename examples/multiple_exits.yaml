# yaml-language-server: $schema=../schemas/spec.schema.json
# A node may have several topics. Their ids are root/0#1, root/0#2, ...
levels:
  - {name: root, size: 1, exits: 3}
  - {name: super, size: 10, exits: 2}
  - {name: sub, size: 20}
