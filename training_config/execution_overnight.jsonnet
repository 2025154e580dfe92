// Learning from Executions (Wang et al., 2021) on one Overnight domain, with 30% of its labels.
(import 'structvae.libsonnet')('overnight') + {
  train_data_path: {
    labelled: 'overnight/{domain}:labelled',
    unlabelled: 'overnight/{domain}:unlabelled',
  },
  // Overnight has no dev set.
  data_loader+: { domain: 'calendar', held_out: 0.15, batch_size: 12, unlabelled_batch_size: 12 },
  vocabulary: { min_count: { words: 2 } },
  model+: { parser+: { beam_size: 6, max_steps: 60 } },
  trainer+: {
    objective: { type: 'sparse_mml' },
    stages+: { supervised+: { patience: 6 } },
  },
}
