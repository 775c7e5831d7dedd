# The addressee starter: mpc-en, fine-tuned. Train mpc-en.yaml first.
task: addressee
backbone: runs/mpc-en
backbone_learning_rate: 0
output: runs/addressee-en
data:
  train: irc:train
  validation: irc:validation
  int8_vectors: true
  exclude: ["molweni:test", "molweni:validation"]
training:
  num_train_epochs: 2
  per_device_train_batch_size: 32
  per_device_eval_batch_size: 32
  learning_rate: 1e-3
  warmup_steps: 0.05
  weight_decay: 0.05
  logging_steps: 100
  save_steps: 1000
card:
  language: en
  license: cc-by-4.0
  data: >-
    Ubuntu IRC logs with reply links by Kummerfeld et al. (2019), CC BY 4.0; Molweni (Li et al., 2020),
    Apache-2.0; Gitter conversations (Shi et al., 2021), MIT; and the Bytecode Alliance's Zulip archive,
    Apache-2.0 with the LLVM exception.
  limits: >-
    It has seen only English technical chat, and reads the first 32 tokens of the last seven turns. Its backbone
    reads each turn alone, so it is not the paper's encoder.
