// Learning from executions and StructVAE at once. Most wrong programs run, but explain their
// utterance badly, which the reconstructor can tell.
(import 'execution_overnight.jsonnet') + {
  model+: {
    reconstructor+: { embedding_size: 64, hidden_size: 128 },
    prior+: { hidden_size: 64 },
    utterance_model+: { hidden_size: 64 },
  },
  trainer+: {
    objective: {
      type: 'combined',
      objectives: [{ type: 'sparse_mml', weight: 0.15 }, { type: 'structvae', weight: 0.3 }],
    },
    stages+: {
      reconstructor: { learning_rate: 4e-3, patience: 3, reloads: 2, max_epochs: 40 },
      // It gains slowly, and the few held-out labels cannot show that from one epoch to the next.
      joint: { learning_rate: 2e-3, patience: 20, reloads: 1, max_epochs: 40 },
    },
  },
}
