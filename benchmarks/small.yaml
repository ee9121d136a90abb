# A quarter of the default width, for ten epochs: enough rows and seeds to compare variants in an hour on one core.
model:
  embedding: 64
  encoder_units: 32
  attention_units: 32
  dropout: 0.1
train:
  learning_rate: 0.006
  epochs: 10
