// The most accurate parser of ATIS from 500 labels.
(import 'structvae_atis.jsonnet') + (import 'best.libsonnet') + {
  local language = { type: 'lambda_calculus', link_words: true },
  dataset_reader+: { language: language },
  model+: { language: language },
}
