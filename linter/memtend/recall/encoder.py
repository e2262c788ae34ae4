"""A sentence-embedding model in ONNX form, run on this machine. Importing this needs the extra `semantic`."""

import os
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

# onnxruntime reports to its maker unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from memtend.core.errors import Refusal
from memtend.core.text import one_line, shorten

Vector = NDArray[np.float32]

# What sentence models are trained on. A fact's opening states it, and the rest is background.
_TOKENS = 128
_FATAL_ONLY = 4


class Encoder:
    """`checksum` covers both files. A model that cannot be loaded or run raises `Refusal`."""

    def __init__(self, weights: str, tokenizer: str) -> None:
        self._location = weights
        onnxruntime.disable_telemetry_events()  # for Windows builds, which ignore the variable
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        options.intra_op_num_threads = 1  # more would only spin, for one short text
        try:
            self.checksum = _checksum([weights, tokenizer])
            self._tokenizer = tokenizers.Tokenizer.from_file(tokenizer).compile()
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower base class
            raise self._fault(error) from None

    def encode(self, text: str) -> Vector:
        """A vector of length 1. Texts go one at a time, since in a quantised model a batch affects its members."""
        try:
            output = self._run(text.encode(errors="replace").decode())
        except Exception as error:
            raise self._fault(error) from None
        # The mean over tokens, which leaves the output of a model that pools by itself as it is.
        vector: Vector = output.reshape(-1, output.shape[-1]).mean(axis=0)
        return vector / (np.linalg.norm(vector) or 1)

    def _run(self, text: str) -> Vector:
        tokens = self._tokenizer.encode(text, padding=None, truncation=tokenizers.Truncation(_TOKENS))
        known = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {each.name: np.array([known[each.name]], dtype=np.int64) for each in self._session.get_inputs()}
        return np.asarray(self._session.run(None, inputs)[0], dtype=np.float32)

    def _fault(self, error: Exception) -> Refusal:
        return Refusal(f"the model at {self._location} cannot be used: {shorten(one_line(str(error)), 200)}")


@lru_cache(maxsize=1)  # a server, or a program that adds many facts, loads the model once
def load(weights: str, tokenizer: str, checksum: int) -> Encoder:
    encoder = Encoder(weights, tokenizer)
    if encoder.checksum != checksum:
        raise Refusal(f"the model at {weights} has changed since it was turned on")
    return encoder


def _checksum(locations: Sequence[str]) -> int:
    checksum = 0
    for location in locations:
        with open(location, "rb") as file:
            while block := file.read(2**20):
                checksum = crc32(block, checksum)
    return checksum
