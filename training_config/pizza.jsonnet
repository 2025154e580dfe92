// For 348 labelled and 0 unlabelled utterances. The manual's page on configuration has every key.
local language = {
  type: "sexpression",
  unordered: true,
  names: "pizza:names",
};

local parser = {
  type: "transition_parser",
  beam_size: 10,
  beam_margin: 6,
  pretrained_encoder: "sentence-transformers/all-MiniLM-L6-v2",
  dropped_share: 0.17,
  frozen_share: 0.34,
  hidden_size: 128,
  spans: true,
  coverage: true,
  embedding_dropout: 0.2,
  word_dropout: 0.2,
  mention_dropout: 0.3,
};

{
  dataset_reader: { type: 'pairs', language: language, columns: {} },
  train_data_path: {
    labelled: "pizza:train",
    unlabelled: null,
    programs: null,
  },

  data_loader: {
    type: 'semi_supervised',
    seed: 1,
    labelled: null,
    held_out: 0.1,  // the share of the labels that serves as the dev set
    learn_held_out: true,  // in the final stage, once accuracy has been measured
    batch_size: 16,
    unlabelled_batch_size: 32,
    skip_bad_lines: false,
  },
  validation_data_loader: { batch_size: 1024 },

  datasets_for_vocab_creation: ['train'],
  vocabulary: {
    min_count: { words: 2, program_tokens: 2 },
    max_vocab_size: { words: 5000, primitives: 1000, program_tokens: 2000 },
  },

  model: {
    type: 'semi_supervised_parser',
    language: language,
    parser: parser,
    // These three are trained only for an objective that needs them.
    reconstructor: { type: 'reconstructor', coverage: true },
    prior: { type: 'lstm_prior', dropout: 0.1 },
    utterance_model: { type: 'lstm_utterance_model' },
    reranker: null,
  },

  local parsing = { learning_rate: 3e-3, encoder_rate: 0.017, anneal: true, recombine: 0.5, average_steps: 0 },
  local guessing = parsing { learning_rate: 2e-3, encoder_rate: 0.035 },
  trainer: {
    type: 'semi_supervised',
    objective: { type: 'supervised' },
    stages: {
      prior: { learning_rate: 3e-3, patience: 4, reloads: 3, max_epochs: 75 },
      utterance_model: { learning_rate: 3e-3, patience: 1, reloads: 3, max_epochs: 5 },
      reconstructor: { learning_rate: 2e-3, patience: 4, reloads: 2, max_epochs: 100 },
      supervised: parsing { max_epochs: 2, steps: 236 },
      teacher: parsing { encoder_rate: 0.015, max_epochs: 2, steps: 213 },
      // A short trial. Two wrong answers among so few held-out labels are chance, and no collapse.
      joint: guessing { doubt: 2.5, max_epochs: 1, steps: 118 },
      final: parsing { learning_rate: 1.5e-3, doubt: 1, max_epochs: 1, steps: 166 },
      final_joint: guessing { doubt: 5, max_epochs: 2, steps: 236 },
    },
  },
}
