# The third run behind replies.yaml: new adapters in the top four layers, now under a ranker that is already good.
task: replies
backbone: 2-ranker.yaml
adapter: {r: 32, lora_alpha: 32, target_modules: 'encoder\.backbone\.encoder\.layer\.[2-5]\..*\.(dense|key|query|value)'}
backbone_learning_rate: 1e-3
output: runs/replies-3
data:
  train:  # how many times the run goes through each corpus
    everyday:train: 2.3
    gitter-links:train: 1
    ami:train: 0.22
    ami-addressees:train: 0.7
    mrmp:train: 0.08
    molweni-logs:train: 0.2
    diaasq:train: 0.1
    irc:train: 0.09
    zulip:train: 0.03
  validation: everyday:validation
  stretch: 70
  lead_in: 15
  pack: 110
  other_rhythms: 0.4
  move_threads: 0.3
  small_groups: 0.1
  silent_bots: 0.2
model:
  dropout: 0.25
training:
  num_train_epochs: 1
  per_device_train_batch_size: 1
  per_device_eval_batch_size: 1
  learning_rate: 7e-4
  weight_decay: 0.05
  warmup_steps: 0.05
  logging_steps: 50
  save_steps: 100
