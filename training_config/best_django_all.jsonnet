// The most accurate parser of Django from all its labels, which leave no utterance unlabelled.
(import 'best_django.jsonnet') + {
  data_loader+: { labelled: null, batch_size: 48 },
  vocabulary: {
    min_count: { words: 5, primitives: 3, program_tokens: 5 },
    max_vocab_size: { primitives: 2000, program_tokens: 2000 },
  },
  model+: { parser+: { value_dropout: 0.1, embedding_dropout: 0.2 } },
  trainer+: {
    objective: 'supervised',
    stages+: {
      prior+: { max_epochs: 4 },
      supervised+: { learning_rate: 3e-3, patience: 3, max_epochs: 36, average_steps: 600 },
      reconstructor: { learning_rate: 3e-3, patience: 1, reloads: 2, max_epochs: 14 },
    },
  },
}
