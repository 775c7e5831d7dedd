# The Chinese role starter without the latent graph, to measure what the graph adds.
extends: ../roles-zh-chats.yaml
backbone: starter-tagger.yaml
output: runs/tagger/chats
model:
  latent_graph: false
