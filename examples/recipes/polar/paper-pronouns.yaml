# The paper's post-training, of the whole encoder. It states no settings for this step; these are ours.
extends: ../pronouns-zh.yaml
output: runs/polar/codiabert
adapter: null
backbone_learning_rate: 3e-5
training:
  per_device_train_batch_size: 16
  learning_rate: 5e-4
