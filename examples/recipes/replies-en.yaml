# The reply starter. It also learns from three runs of replies.yaml, which label the rest of the logs.
extends: replies.yaml
output: runs/replies-en
data:
  teachers: [runs/replies-1, runs/replies-2, runs/replies-42]
model:
  dropout: 0.35
training:
  num_train_epochs: 10
  per_device_train_batch_size: 2
  learning_rate: 4e-3
card:
  data: >-
    Ubuntu IRC logs with reply links labelled by Kummerfeld et al. (2019), CC BY 4.0, and model-labelled links
    for the rest of the same logs.
