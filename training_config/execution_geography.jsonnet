// Questions on US geography to SQL, with 30% of the 549 labels, learning from what runs.
(import 'structvae.libsonnet')('sql') + {
  train_data_path: { labelled: 'geography:train', unlabelled: 'geography:train' },
  validation_data_path: 'geography:dev',
  test_data_path: 'geography:test',
  data_loader+: { labelled: 165, batch_size: 12, unlabelled_batch_size: 12 },
  vocabulary: { min_count: { words: 2 } },
  model+: {
    language: { type: 'sql', database: 'geography' },
    parser+: {
      beam_size: 6,
      max_steps: 200,
      embedding_dropout: 0.3,
      word_dropout: 0.1,
      value_dropout: 0.15,
      label_smoothing: 0.1,
    },
  },
  trainer+: {
    objective: { type: 'sparse_mml' },
    stages+: {
      supervised+: { patience: 15 },
      joint: { learning_rate: 1e-3, patience: 10, reloads: 2, max_epochs: 25 },
    },
  },
}
