// Questions about flights to logical forms, with 500 of ATIS's 4,434 labels.
(import 'structvae.libsonnet')('lambda_calculus') + {
  train_data_path: { labelled: 'atis:train', unlabelled: 'atis:train' },
  validation_data_path: 'atis:dev',
  test_data_path: 'atis:test',
  data_loader+: { labelled: 500 },
  vocabulary: { min_count: { words: 2 } },
  model+: { parser+: { field_size: 32, max_steps: 110 } },
  trainer+: {
    stages+: {
      prior+: { patience: 2, reloads: 3, max_epochs: 40 },
      joint+: { learning_rate: 7e-4, max_epochs: 12 },
    },
  },
}
