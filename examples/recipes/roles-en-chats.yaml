# The second run behind roles-en-joint.yaml: the tagger meets real dialogues, with one copy of EWT beside them.
extends: roles-en.yaml
backbone: roles-en.yaml
output: runs/chats/roles-en
data:
  sentence_dialogues: 1
  also: {frames-persona: 3, frames-topical: 3, frames-everyday: 3}
adapter:
  r: 16
  lora_alpha: 16
training:
  learning_rate: 5e-4
  eval_strategy: "no"
