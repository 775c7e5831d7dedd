# Speaker identification on the Hu corpus, with the settings of Section 5.3.
extends: base.yaml
task: speaker
backbone: runs/mpc/paper/pretraining
output: runs/mpc/paper/speaker
training:
  num_train_epochs: 10
  per_device_train_batch_size: 16
  learning_rate: 2e-5
  load_best_model_at_end: true
  metric_for_best_model: p_at_1
