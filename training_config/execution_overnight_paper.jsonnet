// Wang et al.'s own protocol: no label is held out, and the last weights are tested.
// Run it by `sweep`, which fills in the dev set's domain. That set is the labels, and decides nothing.
local language = { type: 'overnight', typed: true };

(import 'execution_overnight.jsonnet') + {
  dataset_reader+: { language: language },
  validation_data_path: 'overnight/{domain}:labelled',
  data_loader+: { held_out: 0 },
  model+: {
    language: language,
    parser+: {
      // Its word vectors alone, in place of GloVe.
      pretrained_encoder: 'sentence-transformers/all-MiniLM-L6-v2',
      dropped_share: 1,
      frozen_share: 1,
      parent_feeding: false,
      dropout: 0.1,
      embedding_dropout: 0,
      word_dropout: 0,
      label_smoothing: 0,
    },
  },
  trainer+: {
    local to_the_end = { anneal: true, max_epochs: 6, steps: 500, average_steps: 0, doubt: 1e9, beam_size: 1 },
    stages+: {
      supervised: to_the_end { learning_rate: 2e-3 },
      joint: to_the_end { learning_rate: 1e-3 },
    },
  },
}
