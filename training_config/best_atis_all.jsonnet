// The most accurate parser of ATIS from all its labels, which leave no utterance unlabelled.
(import 'best_atis.jsonnet') + {
  data_loader+: { labelled: null, batch_size: 24 },
  model+: { parser+: { pretrained_encoder: null } },
  trainer+: {
    objective: 'supervised',
    stages+: {
      prior+: { max_epochs: 12 },
      supervised+: { learning_rate: 3e-3, patience: 6, max_epochs: 50, average_steps: 400 },
      reconstructor: { learning_rate: 3e-3, patience: 1, reloads: 2, max_epochs: 16 },
    },
  },
}
