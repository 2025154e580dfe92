// The most accurate parser of ATIS from all 4,434 labels.
(import 'best_atis.jsonnet') + {
  data_loader+: { labelled: null, batch_size: 24 },
  trainer+: {
    objective: { type: 'supervised' },
    stages+: { supervised+: { learning_rate: 3e-3, patience: 6, max_epochs: 50, average_steps: 400 } },
  },
}
