# The first run behind replies.yaml: adapters teach six layers of a multilingual encoder to read chat.
task: replies
backbone: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
backbone_options: {num_hidden_layers: 6, hidden_dropout_prob: 0.0, attention_probs_dropout_prob: 0.0}
adapter: {r: 32, lora_alpha: 32}
backbone_learning_rate: 1e-3
output: runs/replies-1
data:
  train:  # how many times the run goes through each corpus
    everyday:train: 2.5
    gitter-links:train: 1
    ami:train: 0.17
    ami-addressees:train: 0.5
    mrmp:train: 0.1
    molweni-logs:train: 0.11
    diaasq:train: 0.15
    irc:train: 0.05
    zulip:train: 0.03
  validation: everyday:validation
  ranker: replies-en
  stretch: 50
  lead_in: 12
  pack: 90
  other_rhythms: 0.4
  move_threads: 0.3
  small_groups: 0.1
model:
  third_pass: true
  ranker_size: 96
  text_size: 24
  dropout: 0.25
training:
  num_train_epochs: 1
  per_device_train_batch_size: 1
  per_device_eval_batch_size: 1
  learning_rate: 2e-3
  weight_decay: 0.05
  warmup_steps: 0.05
  logging_steps: 50
  save_steps: 100
