# The speaker starter: mpc-en, fine-tuned. Train mpc-en.yaml first.
extends: addressee-en.yaml
task: speaker
output: runs/speaker-en
