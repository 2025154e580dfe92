import subprocess
import sys


def test_the_hook_imports_nothing_in_a_process_without_allennlp():
    code = "import sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "semisup_parsing_hook" in modules
    assert not {"torch", "transformers", "huggingface_hub", "semisup_parsing"} & set(modules)
