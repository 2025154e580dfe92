// English to lines of Python, with 1,000 of Django's 16,000 labels.
(import 'structvae.libsonnet')('python') + {
  train_data_path: {
    labelled: 'django:train',
    unlabelled: 'django:train',
    programs: 'django:programs',
  },
  validation_data_path: 'django:dev',
  test_data_path: 'django:test',
  data_loader+: { labelled: 1000 },

  // Rare words must be unknown in training, or copying is never learnt.
  vocabulary: {
    min_count: { words: 15, primitives: 3, program_tokens: 10 },
    max_vocab_size: { primitives: 600, program_tokens: 1000 },
  },
  model+: { parser+: { beam_size: 15, max_steps: 100, embedding_dropout: 0.3 } },
}
