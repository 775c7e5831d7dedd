# SA-BERT's post-training, on as many conversations as MPC-BERT's pre-training.
extends: pretraining.yaml
output: runs/mpc/small/pretraining-sa-bert
data:
  semantic_share: 1.0
model:
  objectives: [mlm, nsp]
