# The reply starter: the ranker once more, on the encoder of the third run. The earlier runs are trained first.
extends: replies/2-ranker.yaml
backbone: replies/3-encoder.yaml
output: runs/replies
data:
  train:
    everyday:train: 1.3
    irc:train: 1.2
    ami:train: 0.55
    molweni-logs:train: 0.55
