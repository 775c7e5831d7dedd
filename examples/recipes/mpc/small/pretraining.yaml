# MPC-BERT's pre-training in a quarter to half an hour.
extends: base.yaml
task: mpc-pretraining
backbone: sentence-transformers/all-MiniLM-L6-v2
output: runs/mpc/small/pretraining
data:
  max_train: 16000
  max_replies: 6
  semantic_share: 0.125
training:
  max_steps: 2000
