// The most accurate parser of an Overnight domain from 30% of its labels.
(import 'execution_overnight.jsonnet') + (import 'best.libsonnet') + {
  data_loader+: { learn_held_out: true },
  model+: {
    parser+: { pretrained_encoder: 'sentence-transformers/all-MiniLM-L6-v2', beam_size: 10 },
    reconstructor+: { embedding_size: 64, hidden_size: 128 },
    prior+: { hidden_size: 64 },
  },
  trainer+: {
    // The held-out labels are too few to show a gain from one epoch to the next.
    local steadily = { patience: 99, later_wins_ties: true, beam_size: 3, average_steps: 60 },
    stages+: {
      prior: { learning_rate: 6e-3, patience: 3, reloads: 2, max_epochs: 60 },
      supervised: steadily { learning_rate: 4e-3, max_epochs: 18, encoder_rate: 0.025 },
      reconstructor: { learning_rate: 4e-3, patience: 3, reloads: 2, max_epochs: 40 },
      // So the unlabelled utterances are learnt in the final stage, along with all the labels.
      joint: { max_epochs: 0 },
      final: steadily { learning_rate: 2e-3, max_epochs: 14 },
    },
  },
}
