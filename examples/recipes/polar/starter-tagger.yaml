# roles-zh.yaml without the latent graph.
extends: ../roles-zh.yaml
output: runs/tagger/roles-zh
model:
  latent_graph: false
