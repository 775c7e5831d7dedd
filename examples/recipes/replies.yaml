# The reply starter: the ranker once more, on the encoder of the third run. The earlier runs are trained first.
extends: replies/2-ranker.yaml
backbone: replies/3-encoder.yaml
output: runs/replies
