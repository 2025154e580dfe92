// Wang et al.'s own protocol: no label is held out, and the last weights are tested.
// Run it by `sweep`, which fills in the dev set's domain. That set is the labels, and decides nothing.
(import 'execution_overnight.jsonnet') + {
  validation_data_path: 'overnight/{domain}:labelled',
  data_loader+: { held_out: 0 },
  model+: {
    parser+: {
      // One frozen layer, in place of GloVe.
      pretrained_encoder: 'sentence-transformers/all-MiniLM-L6-v2',
      dropped_share: 0.84,
      frozen_share: 1,
      dropout: 0.1,
      embedding_dropout: 0,
      word_dropout: 0,
      label_smoothing: 0,
    },
  },
  trainer+: {
    local to_the_end = { max_epochs: 1, steps: 3000, average_steps: 0, doubt: 1e9 },
    stages+: { supervised: to_the_end, joint: to_the_end },
  },
}
