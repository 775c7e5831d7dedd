# The response starter: mpc-en, fine-tuned. Train mpc-en.yaml first.
extends: addressee-en.yaml
task: response
output: runs/response-en
data:
  negatives: 5
model:
  turn_causal: true  # the candidates share one copy of the context
