// STRUCTVAE-SEQ: a plain sequence parser and a trigram prior, with the same objective.
(import 'structvae_atis.jsonnet') + {
  model+: {
    parser+: { type: 'sequence_parser' },
    prior: { type: 'kneser_ney_prior' },
  },
  trainer+: { stages+: { joint+: { max_epochs: 6 } } },
}
