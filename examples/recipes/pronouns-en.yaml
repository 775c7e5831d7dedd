# CoDiaBERT's post-training in English.
extends: pronouns-zh.yaml
backbone: intfloat/e5-small-v2
output: runs/codiabert-en
data:
  train: dialogues-en
  exclude: ["persona:validation", "persona:test"]
card:
  language: en
  data: Unlabelled Persona-Chat dialogues, as released by Wu et al. (2022), Apache-2.0.
