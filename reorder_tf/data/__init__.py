"""From pairs of words to what a network learns from: cleaning, shards, records and augmentation."""
