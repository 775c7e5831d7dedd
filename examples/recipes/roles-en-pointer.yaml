# The English role starter: a pointer on the frozen tagger of roles-en-chats.yaml.
task: references
backbone: roles-en-chats.yaml
output: runs/pointer/roles-en
data:
  train: [references-everyday, references-persona, references-topical, gum, canard, gecor]
  validation: ["references-everyday:validation", "references-persona:validation"]
model:
  link_pronouns: false
  pointer_size: 192
  pointer_dropout: 0.15
  pointer_exponent: 1.4
  pointer_threshold: 0.3
training:
  label_names: [reference_targets]
  num_train_epochs: 6
  per_device_train_batch_size: 16
  per_device_eval_batch_size: 8
  train_sampling_strategy: group_by_length
  learning_rate: 2e-3
  weight_decay: 0.05
  warmup_steps: 0.04
  logging_steps: 50
  eval_strategy: epoch
  save_strategy: epoch
card:
  language: en
  license: cc-by-sa-4.0
  data: >-
    Roles come from the English Web Treebank (Silveira et al., 2014) with frames labelled by the PropBank
    project, CC BY-SA 4.0, rewritten by rule into short dialogues. Both roles and pointer come from model-made labels
    on Persona-Chat (Zhang et al., 2018, as released by Wu et al., 2022, Apache-2.0), Topical-Chat (Gopalakrishnan
    et al., 2019, CDLA-Sharing 1.0) and the project's model-written everyday chats (CC BY 4.0). The pointer also
    learned from GUM's interviews and court hearings (Zeldes, 2017, CC BY), CANARD (Elgohary et al., 2019,
    CC BY-SA 4.0) and GECOR (Quan et al., 2019, MIT).
  limits: >-
    The roles of its conversations were labelled by a model. It misses many objects that a verb leaves out, and
    about a third of its links to earlier phrases are wrong; their scores say which.
