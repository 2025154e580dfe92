"""
Supplies three names that AllenNLP 2.10.1 imports and that its libraries have since removed.

The stock `allennlp` command imports AllenNLP before any plugin, so a `.pth` file imports this
module when Python starts. It waits for an import of `allennlp`, and does nothing until then.
"""

import sys


class _BeforeAllenNlp:
    """An import finder that finds nothing, and is asked first."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        # The package's first act is to import this, and a mere search for the package does not.
        if name == "allennlp.version":
            _supply_names()


def _supply_names() -> None:
    import huggingface_hub
    import torch
    import transformers

    # transformers replaces its module object while it loads, so the name goes on the class.
    type(transformers).AdamW = torch.optim.AdamW  # type: ignore[attr-defined]
    # Only `allennlp push-to-hf` would use these.
    vars(huggingface_hub).update(HfFolder=None, Repository=None)


sys.meta_path.insert(0, _BeforeAllenNlp)
