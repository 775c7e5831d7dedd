# MPC-BERT's pre-training with all seven objectives, in an hour or two.
extends: base.yaml
task: mpc-pretraining
backbone: sentence-transformers/all-MiniLM-L6-v2
output: runs/mpc/small/pretraining
backbone_learning_rate: 2e-5  # at the rate of fine-tuning, the encoder forgets what makes sentences alike
data:
  max_train: 16000
  max_replies: 6
  semantic_share: 0.5
training:
  max_steps: 2000
