// Learning from Executions (Wang et al., 2021) on one Overnight domain, with 30% of its labels.
(import 'structvae.libsonnet')('overnight') + {
  train_data_path: {
    labelled: 'overnight/{domain}:labelled',
    unlabelled: 'overnight/{domain}:unlabelled',
  },
  // Overnight has no dev set.
  data_loader+: { domain: 'calendar', held_out: 0.15, batch_size: 12, unlabelled_batch_size: 12 },
  vocabulary: { min_count: { words: 2 } },
  model+: {
    // Half the usual size is as accurate here. The objectives gain by the noise on the words.
    parser+: {
      beam_size: 6,
      max_steps: 60,
      embedding_size: 64,
      hidden_size: 128,
      field_size: 32,
      embedding_dropout: 0.4,
      word_dropout: 0.2,
      label_smoothing: 0.1,
    },
  },
  trainer+: {
    objective: { type: 'sparse_mml' },
    stages+: {
      supervised: { learning_rate: 4e-3, patience: 12, reloads: 3, max_epochs: 100 },
      joint: { learning_rate: 2e-3, patience: 8, reloads: 2, max_epochs: 25 },
    },
  },
}
