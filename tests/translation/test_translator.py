import os
import re
import subprocess
import sys
from pathlib import Path

import ctranslate2
import pytest

from omgim import InputError, Translator
from omgim.translation.engines import backends

MODEL = Path(__file__).parents[1] / "stored/format-1/marian"
# A process of its own, as a hang must not take the tests with it, and a child has to exit in the ordinary way.
FORKS = """
import os, pickle, signal, sys
from omgim import Translator
translator = Translator.from_pretrained(sys.argv[1], backend=sys.argv[2])
texts = [f"old dog runs {n}" for n in range(64)]
expected = translator.translate(texts)
for in_child in (lambda: translator, lambda: pickle.loads(pickle.dumps(translator)), None):
    if not os.fork():
        signal.alarm(120)
        sys.exit(in_child and in_child().translate(texts) != expected)
    print(os.wait()[1], flush=True)
print(translator.translate(texts) == expected)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("backend", ["ctranslate2", "transformers"])
def test_a_translator_made_before_a_fork_answers_in_the_child(backend):
    command = [sys.executable, "-c", FORKS, MODEL, backend]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "2"})
    assert result.stdout.split() == ["0", "0", "0", "True"], result.stderr


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (None, {}, "not None"),
        (["cat", None], {}, "texts[1] is None"),
        ([float("nan")], {}, "texts[0] is nan"),
        ([b"cat"], {}, "not a string"),
        (["", "a \ud83d"], {}, "texts[1] has the lone surrogate '\\ud83d' at position 2"),
        (["cat"], {"num_beams": 0}, "num_beams cannot be 0"),
        (["cat"], {"batch_size": "8"}, "batch_size cannot be '8'"),
        (["cat"], {"markup": "latex"}, "markup cannot be"),
    ],
)
def test_what_is_no_text_is_refused_with_its_place(texts, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Translator.from_pretrained(MODEL).translate_detailed(texts, **options)


def test_the_reason_for_not_using_the_gpu_is_given(monkeypatch):
    real, warnings = ctranslate2.Translator, []

    def without_cublas(path, device, **options):
        if device == "cuda":
            raise RuntimeError("Library libcublas.so.12 is not found")
        return real(path, device, **options)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "Translator", without_cublas)
    monkeypatch.setattr(backends.log, "warning", warnings.append)
    assert Translator.from_pretrained(MODEL).translate(["cat eats"]) == ["Katze frisst"]
    assert ["libcublas" in warning for warning in warnings] == [True]
    with pytest.raises(InputError, match="libcublas"):
        Translator.from_pretrained(MODEL, backend="ctranslate2", device="cuda")
