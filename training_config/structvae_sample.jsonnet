// The bundled, model-written sample, on a short schedule. `make demo` runs it.
(import 'structvae.libsonnet')('python') + {
  train_data_path: { labelled: 'sample:train', unlabelled: 'sample:unlabelled' },
  validation_data_path: 'sample:dev',
  test_data_path: 'sample:test',
  vocabulary: { min_count: { words: 4, primitives: 3, program_tokens: 3 } },
  model+: { parser+: { max_steps: 40, embedding_dropout: 0.3 } },
  trainer+: {
    stages+: {
      supervised: { learning_rate: 2e-3, patience: 3, max_epochs: 25 },
      reconstructor: { learning_rate: 2e-3, patience: 2, max_epochs: 15 },
      joint: { learning_rate: 5e-4, max_epochs: 3 },
    },
  },
}
