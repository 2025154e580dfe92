// What gains on dev over the papers' methods, to add to one of their configs.
{
  model+: {
    parser+: { coverage: true, beam_size: 15, value_dropout: 0.15, label_smoothing: 0.1 },
    reconstructor+: { coverage: true },
    utterance_model: null,
    reranker: {},
  },
  trainer+: {
    objective: { type: 'posterior' },
    stages+: {
      supervised+: { beam_size: 1 },
      reconstructor: { learning_rate: 2e-3, patience: 2, reloads: 2 },
      joint: { learning_rate: 1.5e-3, patience: 6, reloads: 2, max_epochs: 20, beam_size: 3 },
    },
  },
}
