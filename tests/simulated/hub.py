"""The Hugging Face hub's file downloads, and a tiny Marian model with seeded random weights."""

import json
import string
from hashlib import sha256
from io import BytesIO

import numpy as np
from flask import abort
from safetensors.numpy import save_file
from sentencepiece import SentencePieceTrainer

from tests.simulated.loopback import Loopback

WIDTH = 16
VOCABULARY = ["</s>", "<unk>", "▁", *string.ascii_lowercase]


class SimulatedHub(Loopback):
    def __init__(self):
        super().__init__()
        self.models = {}  # name -> a folder, or the status that it fails with
        self.requests = 0
        self.app.get("/<owner>/<name>/resolve/<revision>/<file>")(self._file)

    def _file(self, owner, name, revision, file):
        self.requests += 1
        folder = self.models.get(f"{owner}/{name}", 401)
        if isinstance(folder, int):
            abort(folder)
        if not (folder / file).exists():
            abort(404)
        content = (folder / file).read_bytes()
        return content, {"ETag": sha256(content).hexdigest(), "X-Repo-Commit": "0" * 40}


def write_marian(folder, source="en", target="de", language_tokens=()):
    """Lays out a model as opus-mt's are, and returns its weights."""
    folder.mkdir(parents=True, exist_ok=True)
    vocabulary = [*VOCABULARY, *language_tokens, "<pad>"]
    pad = len(vocabulary) - 1
    config = {
        "model_type": "marian",
        "activation_function": "swish",
        "d_model": WIDTH,
        "scale_embedding": True,
        "max_position_embeddings": 512,
        "vocab_size": len(vocabulary),
        "eos_token_id": 0,
        "pad_token_id": pad,
        "decoder_start_token_id": pad,
    }
    for side in ("encoder", "decoder"):
        config |= {f"{side}_layers": 2, f"{side}_attention_heads": 2, f"{side}_ffn_dim": WIDTH}
    for name, content in {
        "config.json": config,
        "tokenizer_config.json": {"source_lang": source, "target_lang": target},
        "vocab.json": {token: number for number, token in enumerate(vocabulary)},
    }.items():
        (folder / name).write_text(json.dumps(content))
    pieces = BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(string.ascii_lowercase),
        model_writer=pieces,
        model_type="char",
        vocab_size=30,
        minloglevel=2,
    )
    (folder / "source.spm").write_bytes(pieces.getvalue())
    random = np.random.RandomState(7)
    weights = {
        name: random.normal(0, 0.4, shape).astype(np.float32)
        for name, shape in _shapes(len(vocabulary))
    }
    save_file(weights, folder / "model.safetensors")
    return weights


def _shapes(tokens):
    yield "model.shared.weight", (tokens, WIDTH)
    yield "final_logits_bias", (1, tokens)
    for side, kinds in (("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"])):
        linears = [f"{kind}.{part}_proj" for kind in kinds for part in ("q", "k", "v", "out")]
        norms = [f"{kind}_layer_norm" for kind in (*kinds, "final")]
        for number in range(2):
            for part in (*linears, "fc1", "fc2", *norms):
                name = f"model.{side}.layers.{number}.{part}"
                yield f"{name}.weight", (WIDTH,) if part in norms else (WIDTH, WIDTH)
                yield f"{name}.bias", (WIDTH,)
