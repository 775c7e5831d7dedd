# Response selection that encodes the context once. Eight candidates cost about what two passes do.
extends: response.yaml
output: runs/mpc/small/response-shared
data:
  negatives: 7
model:
  turn_causal: true
