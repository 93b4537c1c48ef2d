# Needs the plugin in this folder: pip install ./examples/plugin
levels:
  - {name: root, size: 1, exits: 1}
  - {name: super, size: 6, exits: 1}
  - {name: sub, size: 18}
connections:
  - {from: root, to: super}
  - {from: super, to: sub, pattern: {type: band, reach: 2}}
