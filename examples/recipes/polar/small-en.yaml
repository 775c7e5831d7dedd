# English roles on two layers of MiniLM. To start from CoDiaBERT, add --set backbone=runs/codiabert-en.
extends: ../roles-en.yaml
backbone: sentence-transformers/all-MiniLM-L6-v2
output: runs/small-en
data:
  sentence_dialogues: 1
backbone_options:
  num_hidden_layers: 2
model:
  context_size: 128
  graph_size: 128
  edge_size: 32
training:
  eval_strategy: "no"
