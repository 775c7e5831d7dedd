# The pre-trained MPC-BERT starter: small layers that relate turns, over a frozen sentence encoder.
task: mpc-pretraining
backbone: sentence-transformers/all-MiniLM-L6-v2
backbone_learning_rate: 0
output: runs/mpc-en
data:
  train: {"irc:train": null, "molweni-logs:train": 6000, "gitter:train": 2000, "zulip:train": 1000}
  validation: irc:validation
  int8_vectors: true
  exclude: ["molweni:test", "molweni:validation"]
  max_replies: 6
  max_masked_speakers: 1
model:
  turn_layers: 3
  turn_size: 96
  pair_size: 48
  turn_dropout: 0.4
  pooling: mean
  max_turn_tokens: 32
  max_tokens: 256
  objectives: [rur, iss, pcd, snd, nsp]  # MLM and MSUR would have only the frozen backbone to train
training:
  num_train_epochs: 4
  per_device_train_batch_size: 16
  per_device_eval_batch_size: 32
  learning_rate: 3e-3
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
