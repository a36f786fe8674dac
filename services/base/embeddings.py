"""Turns texts into vectors with a small local model. It needs the `embeddings` extra."""

import asyncio
import ctypes
import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

logger = logging.getLogger(__name__)

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
PACKAGES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
MAX_TOKENS = 128
MAX_CHARACTERS = 1000


def available() -> bool:
    return all(find_spec(name) for name in PACKAGES)


def cosines(query: bytes, vectors: Sequence[bytes]) -> list[float]:
    import numpy as np

    rows = np.frombuffer(b"".join([query, *vectors]), np.int8).reshape(-1, len(query))
    # Whole numbers add up exactly, so equal vectors get equal cosines.
    wide = rows.astype(np.int32)
    lengths = np.sqrt(np.einsum("ij,ij->i", wide, wide))
    found: list[float] = (wide[1:] @ wide[0] / (lengths[1:] * lengths[0])).tolist()
    return found


def blend(first: bytes, second: bytes, share: float) -> bytes:
    """Returns the first vector, turned towards the second by the weight `share`."""
    import numpy as np

    a, b = (np.frombuffer(vector, np.int8).astype(float) for vector in (first, second))
    return _quantized(a / np.linalg.norm(a) + share * b / np.linalg.norm(b))


class Embedder:
    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._thread = ThreadPoolExecutor(1, "embed")

    async def embed(self, texts: Sequence[str]) -> list[bytes] | None:
        """Returns a vector for each text, or None if the model cannot be loaded.

        A vector holds one signed byte for each dimension.
        """
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._embed, texts)

    def _embed(self, texts: Sequence[str]) -> list[bytes] | None:
        # Texts are embedded one at a time, since a batch needs more memory, and its padding changes
        # a quantized result.
        return [_vector(*self._model, text) for text in texts] if self._model else None

    @cached_property
    def _model(self) -> tuple[Any, Any] | None:
        # These must be set first, since the packages read them when they are imported.
        os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        try:
            return _load(*(self._file(name) for name in FILES))
        except Exception as error:  # These packages' errors share no base class.
            logger.warning(
                "The model %s could not be loaded, so search goes by words until a restart: %s",
                MODEL,
                error,
            )
            return None

    def _file(self, name: str) -> str:
        path = self._cache_dir / MODEL / name
        if not path.exists():
            from huggingface_hub import hf_hub_download

            hf_hub_download(MODEL, name, local_dir=self._cache_dir / MODEL, token=False)
        return str(path)


def _load(vocabulary: str, weights: str) -> tuple[Any, Any]:
    import onnxruntime
    import tokenizers

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    tokenizer = tokenizers.Tokenizer.from_file(vocabulary)
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(max_length=MAX_TOKENS)
    compiled = tokenizer.compile()
    with suppress(AttributeError, OSError, TypeError):  # Only glibc has this call, or needs it.
        ctypes.CDLL(None).malloc_trim(0)  # Otherwise glibc keeps the 15 MB that loading has freed.
    return compiled, session


def _vector(tokenizer: Any, session: Any, text: str) -> bytes:
    import numpy as np

    encodable = text[:MAX_CHARACTERS].encode(errors="replace").decode()
    ids = np.array([tokenizer.encode(encodable).ids], np.int64)
    given = dict(input_ids=ids, attention_mask=np.ones_like(ids), token_type_ids=np.zeros_like(ids))
    return _quantized(session.run(None, given)[0][0].mean(axis=0))


def _quantized(vector: Any) -> bytes:
    return bytes((vector * 127 / abs(vector).max()).round().astype("int8"))
