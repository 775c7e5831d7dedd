# Response selection that encodes the context once. Five candidates cost about what two passes do.
extends: response.yaml
output: runs/mpc/small/response-shared
data:
  negatives: 4
model:
  turn_causal: true
