// The most accurate parser of ATIS from 500 labels.
(import 'structvae_atis.jsonnet') + (import 'best.libsonnet') + {
  local language = { type: 'lambda_calculus', link_words: true },
  dataset_reader+: { language: language },
  model+: {
    language: language,
    parser+: { pretrained_encoder: 'sentence-transformers/all-MiniLM-L6-v2' },
  },
  trainer+: {
    stages+: { supervised+: { patience: 6, max_epochs: 24 }, joint+: { max_epochs: 9 } },
  },
}
