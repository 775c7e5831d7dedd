# The SA-BERT baseline: speaker embeddings, and BERT's own two objectives.
extends: pretraining.yaml
output: runs/mpc/paper/pretraining-sa-bert
model:
  objectives: [mlm, nsp]
