# The English role starter: encoder, tagger and pointer of roles-en-pointer.yaml, trained on together.
extends: roles-en-chats.yaml
backbone: roles-en-pointer.yaml
output: runs/joint/roles-en
data:
  unspoken_subjects: 0.3
  also:
    frames-persona: 2
    frames-topical: 1
    frames-everyday: 2
    references-everyday: 2
    references-persona: 2
    references-topical: 2
    gum: 1
model:
  link_pronouns: false
adapter:
  r: 4
  lora_alpha: 12
training:
  warmup_steps: 0.06
card:
  data: >-
    Roles come from the English Web Treebank (Silveira et al., 2014) with frames labelled by the PropBank
    project, CC BY-SA 4.0, rewritten by rule into short dialogues. Both roles and pointer come from model-made labels
    on Persona-Chat (Zhang et al., 2018, as released by Wu et al., 2022, Apache-2.0), Topical-Chat (Gopalakrishnan
    et al., 2019, CDLA-Sharing 1.0) and the project's model-written everyday chats (CC BY 4.0). The pointer also
    learned from GUM's interviews and court hearings (Zeldes, 2017, CC BY), CANARD (Elgohary et al., 2019,
    CC BY-SA 4.0) and GECOR (Quan et al., 2019, MIT).
  limits: >-
    The roles of its conversations were labelled by a model. It misses many objects that a verb leaves out, and
    in a whole chat about four in ten of its links to earlier phrases are wrong, most of them with low scores.
