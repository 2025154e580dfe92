// The most accurate parser of Django from 1,000 labels.
(import 'structvae_django.jsonnet') + (import 'best.libsonnet') + {
  trainer+: {
    objective: { type: 'combined', objectives: [{ type: 'posterior' }, { type: 'back_translation' }] },
    stages+: { prior+: { max_epochs: 6 } },
  },
}
