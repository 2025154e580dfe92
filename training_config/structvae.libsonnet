// StructVAE (Yin et al., 2018), at the paper's model size. docs/configuration.md has every key.
function(language) {
  dataset_reader: { type: 'pairs', language: language },
  datasets_for_vocab_creation: ['train'],

  data_loader: {
    type: 'semi_supervised',
    seed: 1,
    labelled: null,
    batch_size: 10,
    unlabelled_batch_size: 25,
  },
  validation_data_loader: { batch_size: 1024 },

  model: {
    type: 'semi_supervised_parser',
    language: language,
    precision: 'auto',
    parser: { type: 'transition_parser', beam_size: 5 },
    reconstructor: { type: 'reconstructor' },
    prior: { type: 'lstm_prior', dropout: 0.1 },
    utterance_model: { type: 'lstm_utterance_model' },
  },

  // These are judged by their loss, which needs less patience than an accuracy does.
  local by_loss = { patience: 1, reloads: 3 },
  trainer: {
    type: 'semi_supervised',
    objective: { type: 'structvae' },
    stages: {
      prior: by_loss { learning_rate: 3e-3, reloads: 6, max_epochs: 20 },
      utterance_model: by_loss { learning_rate: 3e-3, max_epochs: 5 },
      supervised: { learning_rate: 2e-3, patience: 4, reloads: 3 },
      reconstructor: by_loss { learning_rate: 2e-3, reloads: 2 },
      joint: { learning_rate: 5e-4, patience: 3, reloads: 2, max_epochs: 15 },
    },
  },
}
